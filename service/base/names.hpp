#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace oresight {

/// How users spell an enumeration's values, in the order of its declaration.
template <typename Enum>
inline constexpr std::nullptr_t names_of = nullptr;

template <typename... Text>
constexpr auto spelled(Text... names) {
    return std::array{std::string_view(names)...};
}

template <typename Enum>
constexpr std::string_view name_of(Enum value) {
    return names_of<Enum>.at(static_cast<std::size_t>(value));
}

/// One value for each of an enumeration's.
template <typename Enum, typename Value>
struct Each : std::array<Value, names_of<Enum>.size()> {
    Value& operator[](Enum key) { return this->at(static_cast<std::size_t>(key)); }
    const Value& operator[](Enum key) const { return this->at(static_cast<std::size_t>(key)); }
};

/// An enumeration's values.
template <typename Enum>
inline constexpr auto all = [] {
    std::array<Enum, names_of<Enum>.size()> values{};
    for (std::size_t index = 0; index < values.size(); ++index) values.at(index) = static_cast<Enum>(index);
    return values;
}();

template <typename Enum>
constexpr std::optional<Enum> named(std::string_view name) {
    for (const Enum value : all<Enum>) {
        if (name_of(value) == name) return value;
    }
    return std::nullopt;
}

}  // namespace oresight
