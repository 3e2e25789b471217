#pragma once

#include "service/domain/result.hpp"
#include "service/net/address.hpp"

namespace oresight::modbus {

enum class WordOrder { high_first, low_first };
/// What the ejector does with a stone whose verdict is missing or in doubt.
enum class Action { pass, eject, decide };

struct Settings {
    PortSettings port{.address = {"127.0.0.1", 7453}, .max_connections = 64, .is_essential = true};
    WordOrder word_order = WordOrder::high_first;

    friend bool operator==(const Settings&, const Settings&) = default;
};

/// One lane's part.
struct Rules {
    /// Without it, nothing is ever ejected.
    std::optional<Decision> eject_on;
    Action on_fault = Action::pass;
    Action on_suspect = Action::pass;
    std::size_t queue = 16;
    Milliseconds max_age{1000};

    friend bool operator==(const Rules&, const Rules&) = default;
};

}  // namespace oresight::modbus

template <>
inline constexpr auto oresight::names_of<oresight::modbus::WordOrder> = spelled("high_first", "low_first");
template <>
inline constexpr auto oresight::names_of<oresight::modbus::Action> = spelled("pass", "eject", "decide");
