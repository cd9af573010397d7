#pragma once

#include <parquet/file_reader.h>

#include <cstdint>
#include <span>

#include "core/function_ref.hpp"
#include "io/formats/arrow/arrow_fields.hpp"
#include "io/formats/table_file.hpp"

// The usual columns of positions go from Parquet's pages into a batch, with no Arrow array between.

namespace geoshard {

/// Whether the columns are flat doubles and microseconds, and at most one of text or WKB: its
/// values stay in their page, so that a batch ends with that.
bool are_read_from_pages(const parquet::SchemaDescriptor& stored,
                         std::span<const ArrowField> fields,
                         std::span<const ColumnRequest> requests);

/// Hands over the first `rows` of the group, or as many as it has.
void read_from_pages(parquet::RowGroupReader& group, std::int64_t rows,
                     std::span<const ArrowField> fields, std::span<const ColumnRequest> requests,
                     FunctionRef<bool(RowBatch&)> take);

}  // namespace geoshard
