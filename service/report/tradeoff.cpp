#include "service/report/tradeoff.hpp"

#include <algorithm>
#include <set>

namespace oresight::report {

MainLimit::MainLimit(const Recipe& recipe)
    : is_on_grade(!recipe.sum.least && !recipe.sum.most && (recipe.grade.least || recipe.grade.most)),
      is_minimum(is_on_grade ? recipe.grade.least.has_value() : recipe.sum.least || !recipe.sum.most),
      value(is_on_grade ? (is_minimum ? recipe.grade.least : recipe.grade.most).value()
                        : (is_minimum ? recipe.sum.least : recipe.sum.most).value_or(0)) {}

std::string MainLimit::key() const {
    return fmt::format("{}_{}", is_minimum ? "min" : "max", is_on_grade ? "grade" : "sum");
}

Yield yield_of(std::span<const Replayed> pairs, const Recipe& recipe) {
    double good = 0;
    double accepted = 0;
    double accepted_good = 0;
    for (const Replayed& pair : pairs) {
        const Verdict* verdict = pair.result.verdict();
        if (verdict == nullptr || !verdict->present()) continue;
        const bool is_accepted = recipe.accepts(*verdict);
        good += pair.is_good == true ? 1 : 0;
        accepted += is_accepted ? 1 : 0;
        accepted_good += is_accepted && pair.is_good == true ? 1 : 0;
    }
    return {MainLimit(recipe).value, accepted_good / std::max(good, 1.0),
            accepted > 0 ? std::optional(accepted_good / accepted) : std::nullopt};
}

std::vector<Yield> yield_curve(std::span<const Replayed> pairs, const Recipe& recipe, std::size_t points) {
    const MainLimit limit(recipe);
    std::vector<double> values;
    for (const Replayed& pair : pairs) {
        if (const Verdict* verdict = pair.result.verdict(); verdict != nullptr && verdict->present()) {
            values.push_back(limit.value_of(*verdict));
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
        if (limit.is_on_grade) {
            (limit.is_minimum ? tried.grade.least : tried.grade.most) = value;
        } else {
            (limit.is_minimum ? tried.sum.least : tried.sum.most) = static_cast<std::uint32_t>(value);
        }
        curve.push_back(yield_of(pairs, tried));
    }
    return curve;
}

std::string as_percent(std::optional<double> share) {
    return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

}  // namespace oresight::report
