#include "service/daemon/shift_config.hpp"

#include "service/base/text.hpp"

namespace oresight {
namespace {

std::chrono::minutes time_of_day(const YamlValue& value) {
    const std::string text = value.text();
    const std::size_t colon = std::min(text.find(':'), text.size());
    const auto hours = parse_number<unsigned>(text.substr(0, colon));
    const auto minutes =
        text.size() == colon + 3 ? parse_number<unsigned>(text.substr(colon + 1)) : std::nullopt;
    if (!hours || !minutes || *hours > 23 || *minutes > 59) value.refuse("give a time from 00:00 to 23:59");
    return std::chrono::hours(*hours) + std::chrono::minutes(*minutes);
}

std::vector<shifts::Plan::Shift> read_starts(const YamlValue& value) {
    constexpr std::size_t most_shifts = 24;
    std::vector<shifts::Plan::Shift> starts;
    for (const auto& [name, time] : value.entries()) {
        const auto start = time_of_day(time);
        if (std::ranges::count(starts, start, &shifts::Plan::Shift::start) > 0) {
            time.refuse("another shift starts then too");
        }
        if (trimmed(name).empty() || printable(name) != name) {
            time.refuse("a shift's name must be plain text");
        }
        starts.push_back({start, name});
    }
    if (starts.empty() || starts.size() > most_shifts) {
        value.refuse("give 1 to 24 shifts, as in {day: '06:00', night: '18:00'}");
    }
    std::ranges::sort(starts);
    return starts;
}

}  // namespace

shifts::Plan read_shifts(const YamlValue& value) {
    shifts::Plan plan;
    value.read_keys({
        {"time_zone",
         [&](const YamlValue& v) {
             plan.time_zone = v.text();
             v.blame([&] { return shifts::Calendar(plan); });
         }},
        {"starts", [&](const YamlValue& v) { plan.shifts = read_starts(v); }},
    });
    return plan;
}

}  // namespace oresight
