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

YieldCurve::YieldCurve(std::span<const Replayed> pairs, const Recipe& recipe) : main_(recipe) {
    Limits others = recipe.accept;
    Limit& moved = others.on(main_.limit.feature, main_.limit.colour_class);
    (main_.is_minimum ? moved.least : moved.most).reset();
    for (const Replayed& pair : pairs) {
        const bool is_good = pair.is_good == true;
        good_pieces_ += is_good && is_missed(pair, recipe) ? 1 : 0;
        const Verdict* verdict = pair.result.verdict();
        if (verdict == nullptr) continue;
        for (const Piece& piece : verdict->judged()) {
            good_pieces_ += is_good ? 1 : 0;
            all_.push_back(main_.value_of(piece));
            if (others.decide(piece) != Decision::accept) continue;
            passing_.push_back(all_.back());
            if (is_good) passing_good_.push_back(all_.back());
        }
    }
    for (std::vector<double>* values : {&all_, &passing_, &passing_good_}) std::ranges::sort(*values);
}

Yield YieldCurve::at(double limit) const {
    const auto accepted_of = [&](const std::vector<double>& values) {
        return static_cast<double>(main_.is_minimum
                                       ? values.end() - std::ranges::lower_bound(values, limit)
                                       : std::ranges::upper_bound(values, limit) - values.begin());
    };
    const double accepted = accepted_of(passing_);
    const double good = accepted_of(passing_good_);
    return {limit, good / std::max(good_pieces_, 1.0),
            accepted > 0 ? std::optional(good / accepted) : std::nullopt};
}

std::vector<Yield> YieldCurve::spread(std::size_t points) const {
    std::set<double> limits{main_.value};
    for (std::size_t point = 0; point < points && !all_.empty(); ++point) {
        limits.insert(all_[point * (all_.size() - 1) / (points - 1)]);
    }
    std::vector<Yield> curve(limits.size());
    std::ranges::transform(limits, curve.begin(), [this](double limit) { return at(limit); });
    return curve;
}

std::string as_percent(std::optional<double> share) {
    return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
}

}  // namespace oresight::report
