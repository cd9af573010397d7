#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "geoshard/error.hpp"
#include "io/formats/arrow/arrow_fields.hpp"
#include "io/formats/arrow/geo_metadata.hpp"
#include "io/formats/table_file.hpp"

namespace geoshard {

/// A file whose library gives Arrow's batches. They cross the C stream interface, so that all such
/// formats share the code that takes them apart.
class ArrowTable : public TableFile {
 public:
  const TableSchema& schema() const override { return schema_; }
  std::string layout() const override;

 protected:
  /// Some of the file's columns, and any others that the library cannot leave out.
  struct Batches {
    std::shared_ptr<arrow::RecordBatchReader> reader;
    std::vector<std::size_t> columns;  ///< Rising.
  };
  /// Takes rising column numbers.
  using OpenBatches = FunctionRef<Batches(std::span<const std::size_t> columns)>;

  ArrowTable(const FileToOpen& file, std::string format_name);

  // A constructor calls the next three in this order, and may mend `fields_` after the first.

  /// `geo_key` is empty if the file has none.
  void list_columns(const arrow::Schema& schema, std::string geo_key);

  /// From the `geo` key if there is one, else among `others`, else from GeoArrow's types.
  void find_geometry(std::vector<GeoColumn> others = {});

  /// It holds the pages of `columns_at_once` columns at a time.
  void take_sample(OpenBatches open, std::size_t columns_at_once);

  /// Hands over a few hundred rows at a time, for as long as `take` returns true.
  void read_batches(OpenBatches open, std::span<const ColumnRequest> requests,
                    FunctionRef<bool(RowBatch&)> take) const;

  /// Of the columns of the file itself, those that meet the condition.
  std::vector<std::size_t> columns_where(FunctionRef<bool(const ArrowField&)> condition) const;

  Error damaged(std::string_view reason) const;

  void check(const arrow::Status& status) const {
    if (!status.ok()) throw damaged(status.message());
  }

  template <class T>
  T checked(arrow::Result<T> result) const {
    check(result.status());
    return std::move(result).ValueUnsafe();
  }

  TableSchema schema_;
  std::vector<ArrowField> fields_;  ///< Per column of the schema, but for a last one of points.

 private:
  void blaming_metadata(FunctionRef<void()> action) const;
  void use_geometry(const GeoColumn& column);
  void add_point_column();

  std::string format_name_;
  std::string wanted_geometry_;
  std::string known_layout_;
  std::string geo_key_;
  GeoEncodings encodings_;
  std::vector<GeoArrowField> geoarrow_fields_;
  std::string point_name_;
};

}  // namespace geoshard
