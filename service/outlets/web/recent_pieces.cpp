#include "service/outlets/web/recent_pieces.hpp"

#include <numbers>
#include <ranges>

#include "service/domain/totals.hpp"
#include "service/outlets/web/recipe_json.hpp"
#include "service/taught/taught_model.hpp"

namespace oresight::web {
namespace {

constexpr std::size_t pieces_described = 2000;
constexpr std::size_t pieces_in_trend = 1000;

Json for_each_of(const auto& pieces, const auto& value_of) {
    Json values = Json::array();
    for (const Piece& piece : pieces) values.push_back(std::invoke(value_of, piece));
    return values;
}

}  // namespace

void RecentPieces::add(const Verdict& verdict) {
    const std::scoped_lock lock(mutex_);
    if (recipe_hash_ != verdict.recipe_hash) {
        recipe_hash_ = verdict.recipe_hash;
        pieces_.clear();
    }
    for (const Piece& piece : verdict.judged()) {
        if (!piece.is_repeat) pieces_.push_back(piece);
        if (pieces_.size() > pieces_described) pieces_.pop_front();
    }
}

Json RecentPieces::describe(const LaneStatus& lane) const {
    const Recipe& recipe = *lane.recipe;
    std::unique_lock lock(mutex_);
    const std::deque<Piece> pieces = recipe_hash_ == recipe.hash ? pieces_ : std::deque<Piece>();
    lock.unlock();

    const double cell = lane.geometry.value_or(Geometry()).cell_mm2(recipe.model->sampling.step);
    const auto size_of = [&](const Piece& piece) {
        return std::round(
                   20 * std::sqrt(cells_covered(piece, recipe.has_classifier()) * cell / std::numbers::pi)) /
               10;
    };
    Json json{{"recipe", recipe.name},
              {"recipe_hash", recipe.hash},
              {"size_unit", lane.geometry ? "mm" : "pixels"},
              {"sizes", for_each_of(pieces, size_of)},
              {"unknown", for_each_of(pieces, &Piece::is_unknown)},
              {"subjects", Json::array()}};
    for (std::size_t number = 0; number < recipe.accepted_classes.size(); ++number) {
        if (recipe.accepted_classes[number]) {
            json["accepted_classes"].push_back(recipe.taught->classifier.names->at(number));
        }
    }
    const Limits limits = possible_limits(recipe);
    for (const Limit& limit : limits.all()) {
        const FeatureInfo& feature = info_of(limit.feature);
        Json subject{
            {"name", limit.subject(recipe.class_names)}, {"feature", feature.name}, {"unit", feature.unit}};
        if (feature.is_by_class) subject["class"] = recipe.class_names->begin()[limit.colour_class];
        if (limit.least) subject["min"] = feature_json(limit.feature, *limit.least);
        if (limit.most) subject["max"] = feature_json(limit.feature, *limit.most);
        subject["values"] = for_each_of(
            pieces, [&](const Piece& piece) { return feature_json(limit.feature, limit.value_of(piece)); });
        json["subjects"].push_back(std::move(subject));
    }
    return json;
}

Json RecentPieces::sums_and_grades() const {
    const std::scoped_lock lock(mutex_);
    const auto pieces = std::ranges::subrange(
        pieces_.end() - std::min(std::ssize(pieces_), std::ptrdiff_t{pieces_in_trend}), pieces_.end());
    return {{"recipe_hash", recipe_hash_},
            {"sums", for_each_of(pieces, &Piece::sum)},
            {"grades", for_each_of(pieces, &Piece::grade)}};
}

}  // namespace oresight::web
