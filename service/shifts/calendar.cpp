#include "service/shifts/calendar.hpp"

#include <cctz/time_zone.h>
#include <fmt/ranges.h>

#include "service/base/text.hpp"

namespace oresight::shifts {
namespace {

using std::chrono::days;
using std::chrono::floor;
using std::chrono::sys_days;

constexpr std::size_t date_length = std::string_view("2027-01-07").size();
constexpr days longest_range(2 * 366);

sys_days date_of(std::string_view text) try {
    if (text.size() == date_length) return floor<days>(parse_iso(std::string(text)));
    throw Error("it has the wrong length");
} catch (const Error&) {
    throw Error("'{}' is not a date such as 2027-01-07", text);
}

std::string text_of(sys_days day) {
    return to_iso(day).substr(0, date_length);
}

}  // namespace

/// A reading of the plant's clock is held as the time at which a clock in UTC shows the same.
class Calendar::Zone {
public:
    explicit Zone(const std::string& name) : zone_(cctz::local_time_zone()) {
        if (!name.empty() && !cctz::load_time_zone(name, &zone_)) {
            throw Error(
                "there is no time zone '{}'; give one such as Europe/Oslo, and see that tzdata is installed",
                name);
        }
    }

    /// A reading that is skipped counts as the moment of the change, and one that comes twice as the first.
    [[nodiscard]] Minute time_of(WallTime reading) const {
        return floor<Minute::duration>(cctz::convert(civil(reading), zone_));
    }
    [[nodiscard]] WallTime reading_at(WallTime time) const {
        return time + std::chrono::seconds(zone_.lookup(time).offset);
    }
    [[nodiscard]] std::string format(const std::string& fields, WallTime time) const {
        return cctz::format(fields, time, zone_);
    }

    [[nodiscard]] Minute parse(const std::string& text) const {
        const WallTime reading = parse_iso(text);
        if (text.find_first_of("Z+-", date_length) != std::string::npos) {
            return floor<Minute::duration>(reading);
        }
        const auto lookup = zone_.lookup(civil(reading));
        if (lookup.kind == cctz::time_zone::civil_lookup::REPEATED) {
            throw Error("the plant's clock showed {} twice; add {} for the first time or {} for the second",
                        text, format("%Ez", lookup.pre), format("%Ez", lookup.post));
        }
        return time_of(reading);
    }

private:
    static cctz::civil_second civil(WallTime reading) {
        return cctz::convert(reading, cctz::utc_time_zone());
    }

    cctz::time_zone zone_;
};

Calendar::Calendar(Plan plan) : plan_(std::move(plan)), zone_(std::make_shared<Zone>(plan_.time_zone)) {}

std::string Calendar::format(const std::string& fields, WallTime time) const {
    return zone_->format(fields, time);
}

Span Calendar::shift_of(sys_days day, std::size_t shift) const {
    const auto start = [&](std::size_t number) {
        return zone_->time_of(day + days(number / plan_.shifts.size()) +
                              plan_.shifts[number % plan_.shifts.size()].start);
    };
    return {start(shift), start(shift + 1), fmt::format("{} {}", text_of(day), plan_.shifts[shift].name)};
}

// A day begins with its first shift.
sys_days Calendar::day_at(WallTime time) const {
    sys_days day = floor<days>(zone_->reading_at(time)) + days(1);
    while (shift_of(day, 0).from > time) day -= days(1);
    return day;
}

Span Calendar::shift_at(WallTime time) const {
    const sys_days day = day_at(time);
    Span span = shift_of(day, 0);
    for (std::size_t shift = 1; span.to <= time; ++shift) span = shift_of(day, shift);
    return span;
}

Span Calendar::named_shift(const std::string& text, WallTime now) const {
    if (text == "current") return shift_at(now);
    if (text.empty() || text == "last") return shift_at(shift_at(now).from - Minute::duration(1));
    const std::string name = lower_case(trimmed(text.substr(std::min(text.size(), date_length + 1))));
    std::vector<std::string> names;
    for (const Plan::Shift& shift : plan_.shifts) {
        if (lower_case(shift.name) == name) {
            return shift_of(date_of(text.substr(0, date_length)), names.size());
        }
        names.push_back(shift.name);
    }
    throw Error("'{}' does not say which shift; give current, last, or a date and one of {}, as in '{}'",
                text, fmt::join(names, ", "), shift_at(now).name);
}

Span Calendar::named_day(const std::string& text, WallTime now) const {
    const sys_days day = text == "today"       ? day_at(now)
                         : text == "yesterday" ? day_at(now) - days(1)
                                               : date_of(text);
    return {shift_of(day, 0).from, shift_of(day + days(1), 0).from, text_of(day)};
}

Span Calendar::span_of(const Wanted& wanted, WallTime now) const {
    const bool is_range = !wanted.from.empty() || !wanted.to.empty();
    if (std::ranges::count(std::array{!wanted.shift.empty(), !wanted.day.empty(), is_range}, true) > 1) {
        throw Error("give a shift, a day or a range, and only one of them");
    }
    if (!wanted.day.empty()) return named_day(wanted.day, now);
    if (!is_range) return named_shift(wanted.shift, now);
    if (wanted.from.empty()) throw Error("a range needs its 'from'");
    Span span{zone_->parse(wanted.from), wanted.to.empty()
                                             ? floor<Minute::duration>(now) + Minute::duration(1)
                                             : zone_->parse(wanted.to)};
    if (span.from >= span.to && wanted.to.empty()) throw Error("'from' lies in the future");
    if (span.from >= span.to) throw Error("'from' must be at least a minute before 'to', which is left out");
    if (span.to - span.from > longest_range) {
        throw Error("a range has at most two years, and only one is kept");
    }
    span.name = fmt::format("{} to {}", format("%F %H:%M", span.from), format("%F %H:%M", span.to));
    return span;
}

}  // namespace oresight::shifts
