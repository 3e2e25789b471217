#include "service/recipe/limits.hpp"

#include <fmt/core.h>

namespace oresight {
namespace {

std::pair<Feature, int> key_of(const Limit& limit) {
    return {limit.feature, limit.colour_class};
}

}  // namespace

std::string Limit::subject(const ClassNames& classes) const {
    if (!info_of(feature).is_by_class) return std::string(name_of(feature));
    return fmt::format("{} of {}", name_of(feature), classes->begin()[colour_class]);
}

std::string Limit::range() const {
    const std::string from = least ? fmt::format(">= {}", *least) : "";
    return most ? fmt::format("{}{}<= {}", from, least ? " and " : "", *most) : from;
}

Limit& Limits::on(Feature feature, int colour_class) {
    const std::pair key(feature, colour_class);
    const auto place = std::ranges::lower_bound(limits_, key, {}, key_of);
    return place != limits_.end() && key_of(*place) == key ? *place
                                                           : *limits_.insert(place, {feature, colour_class});
}

Limit Limits::of(Feature feature, int colour_class) const {
    const auto found = std::ranges::find(limits_, std::pair(feature, colour_class), key_of);
    return found != limits_.end() ? *found : Limit{feature, colour_class};
}

Decision Limits::decide(const Piece& piece) const {
    const auto holds = [&piece](const Limit& limit) { return limit.holds_for(piece); };
    return !piece.is_unknown && std::ranges::all_of(limits_, holds) ? Decision::accept : Decision::reject;
}

}  // namespace oresight
