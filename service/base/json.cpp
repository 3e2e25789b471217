#include "service/base/json.hpp"

#include "service/base/error.hpp"

namespace oresight {

void require_modest_json(std::string_view text) {
    constexpr int deepest = 16;
    constexpr int most_keys = 10'000;
    std::array<int, deepest + 1> keys_at{};
    std::ignore = Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& /*value*/) {
        if (depth >= deepest) throw Error("it is nested more than {} deep", deepest);
        if (event == Json::parse_event_t::object_start) keys_at.begin()[depth + 1] = 0;
        if (event == Json::parse_event_t::key && ++keys_at.begin()[depth] > most_keys) {
            throw Error("it has an object with more than {} keys", most_keys);
        }
        return false;
    });
}

}  // namespace oresight
