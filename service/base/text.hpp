#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/image.hpp"

namespace oresight {

/// Nothing unless all of `text` is a number that fits.
template <typename Number, typename... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Control characters become escapes, so that a file's name cannot steer a terminal or forge a log line.
std::string printable(std::string_view text);

/// Runs of digits compare as numbers, and ties by bytes.
bool naturally_before(std::string_view left, std::string_view right);

/// As in 1936x1456.
std::string to_string(Size size);

}  // namespace oresight
