#pragma once

#include "service/domain/result.hpp"

namespace oresight::eject {

/// What the ejector does with a stone whose verdict is missing, mixed or in doubt.
enum class Action { pass, eject, decide };

/// Says which results fire a lane's ejector. They must have their `publication`.
struct Policy {
    /// Without it, nothing is ever ejected.
    std::optional<Decision> eject_on;
    Action on_fault = Action::pass;
    Action on_suspect = Action::pass;
    /// For pieces of both decisions. `decide` follows those that have the larger area.
    Action on_mixed = Action::pass;
    Milliseconds max_age{1000};

    [[nodiscard]] bool is_late(const Result& result, Clock::time_point now) const;
    [[nodiscard]] bool fires(const Result& result, Clock::time_point now) const;
    /// Whether that result's piece is one to eject, however late it is.
    [[nodiscard]] bool ejects(const Result& result, Decision piece) const;

    friend bool operator==(const Policy&, const Policy&) = default;
};

}  // namespace oresight::eject

template <>
inline constexpr auto oresight::names_of<oresight::eject::Action> = spelled("pass", "eject", "decide");
