#include "service/base/time.hpp"

#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include "service/base/error.hpp"

namespace oresight {

std::string to_iso(WallTime time) {
    const auto day = std::chrono::floor<std::chrono::days>(time);
    const std::chrono::year_month_day date(day);
    const std::chrono::hh_mm_ss clock(time - day);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", int{date.year()}, unsigned{date.month()},
                       unsigned{date.day()}, clock.hours().count(), clock.minutes().count(),
                       clock.seconds().count(), clock.subseconds().count());
}

WallTime parse_iso(const std::string& text) {
    for (const char* layout : {"%FT%T", "%F %T", "%FT%R", "%F %R", "%F"}) {
        std::tm fields{};
        char* rest = strptime(text.c_str(), layout, &fields);
        if (rest == nullptr) continue;
        const double fraction = *rest == '.' ? std::strtod(rest, &rest) : 0;
        if (*rest != '\0') rest = strptime(rest, "%z", &fields);
        const int day = fields.tm_mday;
        const auto offset = fields.tm_gmtoff;
        const std::chrono::seconds seconds(timegm(&fields) - offset);
        // timegm turns 30 February into a day in March.
        if (rest == nullptr || *rest != '\0' || fields.tm_mday != day) break;
        return WallTime(seconds + Microseconds(std::llround(fraction * 1e6)));
    }
    throw Error("'{}' is not a time such as 2027-01-02, 2027-01-02T08:15 or 2027-01-02T09:15:00+01:00", text);
}

}  // namespace oresight
