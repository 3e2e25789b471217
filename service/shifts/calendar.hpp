#pragma once

#include <vector>

#include "service/domain/totals.hpp"

namespace oresight::shifts {

/// The configuration's `shifts`.
struct Plan {
    struct Shift {
        /// After midnight, by the plant's clock.
        std::chrono::minutes start;
        std::string name;

        friend auto operator<=>(const Shift&, const Shift&) = default;
    };

    /// Empty for the machine's own.
    std::string time_zone;
    /// In the order of the day, and never none.
    std::vector<Shift> shifts{{std::chrono::hours(6), "early"},
                              {std::chrono::hours(14), "late"},
                              {std::chrono::hours(22), "night"}};

    friend bool operator==(const Plan&, const Plan&) = default;
};

/// It includes its first minute, but not its last.
struct Span {
    Minute from;
    Minute to;
    /// As in "2027-01-07 night".
    std::string name;
};

/// What a user asks for, as text. With none of these, it is the last whole shift.
struct Wanted {
    /// "current", "last", or a date and a shift's name.
    std::string shift;
    /// "today", "yesterday" or a date.
    std::string day;
    /// By the plant's clock, unless they have an offset. With no `to`, up to now.
    std::string from;
    std::string to;
};

/// Tells the plant's shifts and days, also across a change of its clock. Any thread may call it.
class Calendar {
public:
    /// Throws `Error` for an unknown time zone.
    explicit Calendar(Plan plan);

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] Span shift_at(WallTime time) const;
    /// Throws `Error`.
    [[nodiscard]] Span span_of(const Wanted& wanted, WallTime now) const;
    /// By the plant's clock, with `strftime`'s fields.
    [[nodiscard]] std::string format(const std::string& fields, WallTime time) const;

private:
    class Zone;

    [[nodiscard]] Span shift_of(std::chrono::sys_days day, std::size_t shift) const;
    [[nodiscard]] std::chrono::sys_days day_at(WallTime time) const;
    [[nodiscard]] Span named_shift(const std::string& text, WallTime now) const;
    [[nodiscard]] Span named_day(const std::string& text, WallTime now) const;

    Plan plan_;
    std::shared_ptr<const Zone> zone_;
};

}  // namespace oresight::shifts
