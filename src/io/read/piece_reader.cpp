#include "io/read/piece_reader.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/utf8.hpp"
#include "engine/records.hpp"

namespace geoshard {
namespace {

template <class T>
void keep_only(std::vector<T>& values, std::span<const std::uint32_t> kept) {
  if (values.empty()) return;
  for (std::size_t i = 0; i < kept.size(); ++i) values[i] = values[kept[i]];
  values.resize(kept.size());
}

/// WKB starts with a 0 or a 1.
bool may_be_text(std::string_view field) {
  return !field.empty() && static_cast<unsigned char>(field[0]) > 1;
}

}  // namespace

PieceReader::PieceReader(Job& job, const Input& input, std::span<const FilePiece> pieces,
                         Buckets& bad_rows)
    : job_(job), input_(input), bad_rows_(bad_rows) {
  for (const FilePiece& piece : pieces) total_bytes_ += piece.bytes;
}

void PieceReader::start_piece(const FilePiece& piece, const TableSchema& schema, FilePlan plan) {
  piece_ = piece;
  plan_ = std::move(plan);
  filters_.clear();
  for (const std::string& condition : input_.options().where) {
    filters_.emplace_back(condition, schema, input_.options(), plan_.columns);
  }
  typing_.emplace(input_, schema, plan_.columns);
}

void PieceReader::read(const OpenFile& file, const ByteRange& range, StretchName stretch,
                       ReadExtent& extent) {
  stretch_ = stretch;
  file.read(range, plan_.columns, *this, extent);
}

bool PieceReader::passes_over(const RowBlock& block) {
  const auto rules_out = [&block](const RowFilter& filter) { return filter.rules_out(block); };
  if (std::ranges::any_of(filters_, rules_out)) {
    tally_.excluded_rows += block.rows;
  } else if (!plan_.passes_over || !plan_.passes_over(block)) {
    return false;
  }
  tally_.rows += block.rows;
  job_.count_technical(name_for(input_.role(), "rows_not_read"), block.rows);
  return true;
}

void PieceReader::take(RowBatch& batch) {
  numbers_.resize(batch.size());
  std::iota(numbers_.begin(), numbers_.end(), tally_.rows);
  tally_.rows += batch.size();
  const bool is_plain = typing_->convert(batch) && filters_.empty() && !may_have_broken_text(batch);
  const std::optional<FatalRow> fatal_row = is_plain ? std::nullopt : filter(batch);
  typing_->mark_empty_texts(batch);
  const auto on_reject = [&](std::size_t row, const std::string& cause, const std::string& hint) {
    set_aside(batch.lines[row], whole_row(batch, row), cause, hint);
  };
  if (batch.size() > 0) plan_.consume(Rows(batch, numbers_, stretch_.number, on_reject));
  if (fatal_row) throw FatalRow(*fatal_row);
}

void PieceReader::malformed(std::uint64_t line, std::string_view whole, const std::string& cause,
                            const std::string& hint) {
  ++tally_.rows;
  set_aside(line, whole, cause, hint);
}

void PieceReader::remark(const std::string& text) {
  if (tally_.remark_count++ < most_remarks) tally_.remarks.push_back(text);
}

void PieceReader::reached(std::uint64_t byte) {
  job_.progress(done_bytes_ + byte - std::min(byte, piece_.range.begin), total_bytes_);
}

void PieceReader::set_aside(std::uint64_t line, std::string_view whole, const std::string& cause,
                            const std::string& hint) {
  if (!job_.options().skip_bad_rows) throw FatalRow{line, cause, hint};
  push_record(bad_rows_, 0, BadRows::Row{piece_.file, line, stretch_.own, cause, whole});
  ++tally_.bad_rows;
}

/// Text formats check their own, before they pick rows apart.
bool PieceReader::has_broken_text(const RowBatch& batch, std::size_t row) const {
  return batch.whole.empty() && std::ranges::any_of(typing_->text_slots(), [&](std::size_t slot) {
           const std::vector<std::string_view>& texts = batch.columns[slot].text;
           return !texts.empty() && may_be_text(texts[row]) && !is_utf8(texts[row]);
         });
}

/// The same for all rows at once, and so much faster where the answer is no.
bool PieceReader::may_have_broken_text(const RowBatch& batch) const {
  if (!batch.whole.empty()) return false;
  std::uint64_t all_bits = 0;
  for (const std::size_t slot : typing_->text_slots()) {
    for (const std::string_view text : batch.columns[slot].text) {
      if (!may_be_text(text)) continue;
      if (text.size() < sizeof all_bits) {
        for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
        continue;
      }
      all_bits |= load<std::uint64_t>(text.data() + text.size() - sizeof all_bits);
      for (std::size_t at = 0; at + sizeof all_bits < text.size(); at += sizeof all_bits)
        all_bits |= load<std::uint64_t>(text.data() + at);
    }
  }
  return (all_bits & 0x8080808080808080) != 0;
}

/// Stops at a row that ends the job, since the job may yet find a bad one before it.
std::optional<FatalRow> PieceReader::filter(RowBatch& batch) {
  std::optional<FatalRow> fatal_row;
  kept_.clear();
  for (std::uint32_t row = 0; row < batch.size() && !fatal_row; ++row) {
    const RowFilter* unreadable = nullptr;
    bool is_dropped = false;
    for (const RowFilter& condition : filters_) {
      const RowFilter::Verdict verdict = condition.judge(batch, row);
      if (verdict == RowFilter::Verdict::unreadable) unreadable = &condition;
      is_dropped = is_dropped || verdict == RowFilter::Verdict::drop;
    }
    if (is_dropped) {
      ++tally_.excluded_rows;
      continue;
    }
    std::optional<BatchTyping::Misfit> fault = typing_->misfit_in(row);
    if (has_broken_text(batch, row)) fault = {"the text is not UTF-8"};
    if (unreadable != nullptr) fault = {unreadable->why_unreadable(batch, row)};
    if (!fault) {
      kept_.push_back(row);
    } else if (job_.options().skip_bad_rows) {
      set_aside(batch.lines[row], whole_row(batch, row), fault->cause, fault->hint);
    } else {
      fatal_row = {batch.lines[row], fault->cause, fault->hint};
    }
  }
  for (ColumnValues& column : batch.columns) {
    keep_only(column.text, kept_);
    keep_only(column.numbers, kept_);
    keep_only(column.times_us, kept_);
  }
  keep_only(batch.lines, kept_);
  keep_only(batch.whole, kept_);
  keep_only(numbers_, kept_);
  return fatal_row;
}

}  // namespace geoshard
