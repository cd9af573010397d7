#include "io/formats/arrow/arrow_values.hpp"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <iterator>
#include <numeric>

#include "core/bytes.hpp"
#include "core/numbers/decimal.hpp"
#include "core/numbers/number.hpp"
#include "core/time/time.hpp"
#include "io/formats/arrow/arrow_buffers.hpp"

namespace geoshard {
namespace {

using Meaning = ArrowField::Meaning;
using Storage = ArrowField::Storage;
using Wish = ColumnRequest::Wish;

std::int64_t integer_in(const char* values, std::int64_t index, Storage storage, int width) {
  const char* const at = values + (index * width);
  const bool is_signed = storage != Storage::unsigned_integers;
  switch (width) {
    case 8:
      return load<std::int64_t>(at);
    case 4:
      return is_signed ? std::int64_t{load<std::int32_t>(at)} : load<std::uint32_t>(at);
    case 2:
      return is_signed ? std::int64_t{load<std::int16_t>(at)} : load<std::uint16_t>(at);
    default:
      return is_signed ? std::int64_t{load<std::int8_t>(at)} : load<std::uint8_t>(at);
  }
}

/// Of at most 38 digits.
Unscaled unscaled_at(const char* value, int width) {
  return width >= 16 ? load<Unscaled>(value)
                     : integer_in(value, 0, Storage::signed_integers, width);
}

}  // namespace

void ArrowValues::read(const ArrowArray& batch, std::int64_t first, std::size_t count,
                       ColumnValues& values) {
  if (read_dense(batch, first, count, values)) return;
  locate(batch, first, count);
  const bool is_plain = field_.meaning == Meaning::plain && !field_.shapes;
  if (wish_ == Wish::number && is_plain && field_.storage <= Storage::reals) {
    values.numbers.resize(count);
    return read_numbers(values.numbers);
  }
  if (wish_ == Wish::time && field_.meaning == Meaning::timestamp) {
    values.times_us.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      values.times_us[i] = slots_[i] == null ? ColumnValues::no_time : time_at(slots_[i]);
    }
    return;
  }
  values.text.resize(count);
  if ((is_plain || field_.meaning == Meaning::text) && field_.storage >= Storage::fixed_bytes) {
    return read_bytes(values.text);
  }
  made_.clear();
  ends_.clear();
  for (const std::int64_t slot : slots_) {
    if (slot != null) wish_ == Wish::cells ? append_cell(slot) : append_text(slot);
    ends_.push_back(made_.size());
  }
  for (std::size_t i = 0, begin = 0; i < count; begin = ends_[i++]) {
    values.text[i] = ends_[i] == begin ? Bytes() : Bytes(made_.data() + begin, ends_[i] - begin);
  }
}

/// Doubles, microseconds and text that lie in a row need no look at each value's slot.
bool ArrowValues::read_dense(const ArrowArray& batch, std::int64_t first, std::size_t count,
                             ColumnValues& values) const {
  if (field_.path.size() != 1 || field_.members > 1 || field_.shapes || field_.index_width != 0)
    return false;
  const ArrowArray& array = *batch.children[field_.path[0]];
  if (batch.null_count != 0 || array.null_count != 0 || array.n_buffers == 0) return false;
  const bool is_plain = field_.meaning == Meaning::plain;
  const char* const start =
      buffer_of(array, 1) + ((batch.offset + array.offset + first) * field_.width);
  if (wish_ == Wish::number && is_plain && field_.storage == Storage::reals && field_.width == 8) {
    values.numbers.resize(count);
    std::memcpy(values.numbers.data(), start, count * sizeof(double));
  } else if (wish_ == Wish::time && field_.meaning == Meaning::timestamp &&
             field_.unit_ns == 1000) {
    values.times_us.resize(count);
    for (std::size_t i = 0; i < count; ++i)
      values.times_us[i] = checked_time(load<std::int64_t>(start + (8 * i)));
  } else if ((is_plain || field_.meaning == Meaning::text) && field_.storage == Storage::bytes &&
             field_.width == 4) {
    const char* const data = buffer_of(array, 2) != nullptr ? buffer_of(array, 2) : "";
    values.text.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      const auto [begin, end] = load<std::array<std::int32_t, 2>>(start + (4 * i));
      values.text[i] = Bytes(data + begin, end - begin);
    }
  } else {
    return false;
  }
  return true;
}

void ArrowValues::locate(const ArrowArray& batch, std::int64_t first, std::size_t count) {
  slots_.resize(count);
  std::iota(slots_.begin(), slots_.end(), first);
  enter(batch);
  for (std::size_t level = 0; level < field_.path.size(); ++level) {
    if (field_.members > 1 && level + 1 == field_.path.size()) {
      for (std::int64_t& slot : slots_) {
        if (slot != null) slot = (slot * field_.members) + field_.member;
      }
    }
    enter(*array_->children[field_.path[level]]);
  }
  if (field_.index_width == 0) return;
  for (std::int64_t& slot : slots_) {
    if (slot == null) continue;
    slot = integer_in(buffer_of(*array_, 1), slot, field_.index_storage, field_.index_width);
  }
  enter(*array_->dictionary);
}

/// Moves the slots into an array, whose offset and nulls they take on.
void ArrowValues::enter(const ArrowArray& array) {
  array_ = &array;
  const bool is_all_null = array.n_buffers == 0;
  const char* const validity = is_all_null || array.null_count == 0 ? nullptr : buffer_of(array, 0);
  if (!is_all_null && validity == nullptr && array.offset == 0) return;
  for (std::int64_t& slot : slots_) {
    if (slot == null) continue;
    slot += array.offset;
    if (is_all_null || (validity != nullptr && !bit_at(validity, slot))) slot = null;
  }
}

inline const char* ArrowValues::value_at(std::int64_t slot) const {
  return buffer_of(*array_, 1) + (slot * field_.width);
}

inline std::int64_t ArrowValues::integer_at(std::int64_t slot) const {
  if (field_.storage == Storage::bits) return bit_at(buffer_of(*array_, 1), slot) ? 1 : 0;
  return integer_in(buffer_of(*array_, 1), slot, field_.storage, field_.width);
}

inline double ArrowValues::real_at(std::int64_t slot) const {
  if (field_.width == 8) return load<double>(value_at(slot));
  if (field_.width == 4) return load<float>(value_at(slot));
  return arrow::util::Float16::FromBits(load<std::uint16_t>(value_at(slot))).ToDouble();
}

inline std::int64_t ArrowValues::time_at(std::int64_t slot) const {
  std::int64_t time_us = integer_at(slot);
  if (field_.unit_ns == 1) return floor_divide(time_us, 1000);
  return __builtin_mul_overflow(time_us, field_.unit_ns / 1000, &time_us) ? ColumnValues::no_time
                                                                          : checked_time(time_us);
}

void ArrowValues::read_numbers(std::vector<double>& numbers) const {
  const auto fill = [&](const auto& number_at) {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      numbers[i] = slots_[i] == null ? std::nan("") : static_cast<double>(number_at(slots_[i]));
    }
  };
  if (field_.storage == Storage::reals) {
    fill([this](std::int64_t slot) { return real_at(slot); });
  } else if (field_.storage == Storage::unsigned_integers) {
    fill([this](std::int64_t slot) { return static_cast<std::uint64_t>(integer_at(slot)); });
  } else {
    fill([this](std::int64_t slot) { return integer_at(slot); });
  }
}

void ArrowValues::read_bytes(std::vector<std::string_view>& texts) const {
  const auto fill = [&](const auto& bytes_at) {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const Bytes bytes = slots_[i] == null ? Bytes() : bytes_at(slots_[i]);
      texts[i] = bytes.empty() && slots_[i] != null ? "" : bytes;
    }
  };
  const auto between = [&]<class Offset>(Offset) {
    const char* const offsets = buffer_of(*array_, 1);
    const char* const data = buffer_of(*array_, 2);
    fill([=](std::int64_t slot) {
      const auto [begin, end] = load<std::array<Offset, 2>>(offsets + (slot * sizeof(Offset)));
      return Bytes(data + begin, end - begin);
    });
  };
  if (field_.storage == Storage::bytes) {
    field_.width == 4 ? between(std::int32_t()) : between(std::int64_t());
  } else if (field_.storage == Storage::fixed_bytes) {
    fill([this](std::int64_t slot) { return Bytes(value_at(slot), field_.width); });
  } else {
    fill([this](std::int64_t slot) {
      constexpr int most_inline_bytes = 12;
      const auto [size, start, buffer, offset] = load<std::array<std::int32_t, 4>>(value_at(slot));
      return Bytes(
          size <= most_inline_bytes ? value_at(slot) + 4 : buffer_of(*array_, 2 + buffer) + offset,
          size);
    });
  }
}

void ArrowValues::append_cell(std::int64_t slot) {
  if (field_.meaning == Meaning::decimal) {
    put(made_, unscaled_at(value_at(slot), field_.width));
  } else if (field_.storage == Storage::reals) {
    put(made_, real_at(slot));
  } else if (field_.meaning == Meaning::plain) {
    put(made_, integer_at(slot));
  } else if (const std::int64_t time_us = time_at(slot); time_us != ColumnValues::no_time) {
    put(made_, time_us);
  }
}

void ArrowValues::append_text(std::int64_t slot) {
  const auto to = std::back_inserter(made_);
  if (field_.shapes) {
    field_.shapes->append_wkb(made_, *array_, slot);
  } else if (field_.meaning == Meaning::decimal) {
    append_decimal_text(slot);
  } else if (field_.meaning == Meaning::uuid) {
    for (int i = 0; i < field_.width; ++i) {
      if (i == 4 || i == 6 || i == 8 || i == 10) made_ += '-';
      fmt::format_to(to, "{:02x}", load<std::uint8_t>(value_at(slot) + i));
    }
  } else if (field_.meaning != Meaning::plain) {
    append_time_text(slot);
  } else if (field_.storage == Storage::bits) {
    made_ += integer_at(slot) != 0 ? "true" : "false";
  } else if (field_.storage == Storage::signed_integers) {
    append_integer(made_, integer_at(slot));
  } else if (field_.storage == Storage::unsigned_integers) {
    const fmt::format_int digits(static_cast<std::uint64_t>(integer_at(slot)));
    made_.append(digits.data(), digits.size());
  } else if (field_.width == 8) {
    fmt::format_to(to, "{}", real_at(slot));
  } else {
    fmt::format_to(to, "{}", static_cast<float>(real_at(slot)));
  }
}

void ArrowValues::append_decimal_text(std::int64_t slot) {
  if (field_.digits > ColumnType::most_digits) {
    made_ += arrow::Decimal256(reinterpret_cast<const std::uint8_t*>(value_at(slot)))
                 .ToString(field_.decimals);
  } else {
    append_decimal(made_, unscaled_at(value_at(slot), field_.width), std::max(field_.decimals, 0));
    if (field_.decimals < 0) fmt::format_to(std::back_inserter(made_), "e{}", -field_.decimals);
  }
}

void ArrowValues::append_time_text(std::int64_t slot) {
  const std::int64_t time_us = time_at(slot);
  if (time_us == ColumnValues::no_time) return;
  const std::size_t start = made_.size();
  append_time(made_, time_us);
  if (!field_.in_utc) made_.pop_back();
  if (field_.meaning == Meaning::date) made_.resize(made_.rfind('T'));
  if (field_.meaning == Meaning::clock) made_.erase(start, made_.rfind('T') + 1 - start);
}

}  // namespace geoshard
