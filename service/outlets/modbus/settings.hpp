#pragma once

#include "service/base/names.hpp"
#include "service/net/address.hpp"

namespace oresight::modbus {

enum class WordOrder { high_first, low_first };

struct Settings {
    PortSettings port{.address = {"127.0.0.1", 7453}, .max_connections = 64, .is_essential = true};
    WordOrder word_order = WordOrder::high_first;

    friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace oresight::modbus

template <>
inline constexpr auto oresight::names_of<oresight::modbus::WordOrder> = spelled("high_first", "low_first");
