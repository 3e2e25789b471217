#include "service/report/tradeoff.hpp"

#include <algorithm>
#include <set>

namespace oresight::report {

namespace {

Limit main_limit_of(const Limits& accept) {
    for (const Feature feature : {Feature::score, Feature::sum, Feature::grade, Feature::share}) {
        if (const auto found = std::ranges::find(accept.all(), feature, &Limit::feature);
            found != accept.all().end()) {
            return *found;
        }
    }
    return accept.all().empty() ? Limit{.least = 0} : accept.all().front();
}

}  // namespace

MainLimit::MainLimit(const Recipe& recipe)
    : limit(main_limit_of(recipe.accept)),
      is_minimum(limit.least.has_value()),
      value((is_minimum ? limit.least : limit.most).value()),
      name((is_minimum ? "min_" : "max_") + limit.subject(recipe.class_names)) {}

bool is_missed(const Replayed& pair, const Recipe& recipe) {
    const Decision decision = pair.result.decision();
    return decision == Decision::fault || (decision == Decision::empty && !recipe.is_stream());
}

Yield yield_of(std::span<const Replayed> pairs, const Recipe& recipe) {
    double good = 0;
    double accepted = 0;
    double accepted_good = 0;
    for (const Replayed& pair : pairs) {
        const Verdict* verdict = pair.result.verdict();
        good += pair.is_good == true && is_missed(pair, recipe) ? 1 : 0;
        if (verdict == nullptr) continue;
        for (const Piece& piece : verdict->judged()) {
            const bool is_accepted = recipe.accept.decide(piece) == Decision::accept;
            good += pair.is_good == true ? 1 : 0;
            accepted += is_accepted ? 1 : 0;
            accepted_good += is_accepted && pair.is_good == true ? 1 : 0;
        }
    }
    return {MainLimit(recipe).value, accepted_good / std::max(good, 1.0),
            accepted > 0 ? std::optional(accepted_good / accepted) : std::nullopt};
}

std::vector<Yield> yield_curve(std::span<const Replayed> pairs, const Recipe& recipe, std::size_t points) {
    const MainLimit limit(recipe);
    std::vector<double> values;
    for (const Replayed& pair : pairs) {
        if (const Verdict* verdict = pair.result.verdict(); verdict != nullptr) {
            for (const Piece& piece : verdict->judged()) values.push_back(limit.value_of(piece));
        }
    }
    std::ranges::sort(values);
    std::set<double> limits{limit.value};
    for (std::size_t point = 0; point < points && !values.empty(); ++point) {
        limits.insert(values[point * (values.size() - 1) / (points - 1)]);
    }

    std::vector<Yield> curve;
    Recipe tried = recipe;
    for (const double value : limits) {
        Limit& moved = tried.accept.on(limit.limit.feature, limit.limit.colour_class);
        (limit.is_minimum ? moved.least : moved.most) = value;
        curve.push_back(yield_of(pairs, tried));
    }
    return curve;
}

std::string as_percent(std::optional<double> share) {
    return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

}  // namespace oresight::report
