#include "service/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace oresight {
namespace {

bool starts_with_digit(std::string_view text) {
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

/// Removes a run of digits from the front of `text`, and returns it without leading zeros.
std::string_view take_number(std::string_view& text) {
    while (text.starts_with('0')) text.remove_prefix(1);
    const std::string_view start = text;
    while (starts_with_digit(text)) text.remove_prefix(1);
    return start.substr(0, start.size() - text.size());
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return lower;
}

std::string printable(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        if (std::iscntrl(static_cast<unsigned char>(letter)) != 0) {
            safe += fmt::format("\\x{:02x}", int{letter});
        } else {
            safe += letter;
        }
    }
    return safe;
}

bool naturally_before(std::string_view left, std::string_view right) {
    std::string_view a = left;
    std::string_view b = right;
    while (!a.empty() && !b.empty()) {
        if (starts_with_digit(a) && starts_with_digit(b)) {
            const std::string_view first = take_number(a);
            const std::string_view second = take_number(b);
            if (first != second) return std::pair(first.size(), first) < std::pair(second.size(), second);
        } else if (a.front() != b.front()) {
            return a < b;
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? left < right : a.empty();
}

std::string to_string(Size size) {
    return fmt::format("{}x{}", size.width, size.height);
}

}  // namespace oresight
