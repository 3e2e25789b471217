#include "service/teach/accept_rule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace oresight::teach {
namespace {

constexpr std::array ratios{2.0F, 3.0F, 5.0F};

/// Balanced accuracy in which a piece near the limit counts only in part, so that chance ties are rare.
double soft_accuracy(Pieces pieces, std::span<const double> values, const Cut& cut) {
    std::array<double, 2> right{};
    std::array<double, 2> counts{};
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        const bool is_good = pieces[index]->is_good;
        right.at(is_good ? 1 : 0) += 1 / (1 + std::exp(-8 * cut.margin(values[index]) * (is_good ? 1 : -1)));
        ++counts.at(is_good ? 1 : 0);
    }
    return (right[0] / std::max(counts[0], 1.0) + right[1] / std::max(counts[1], 1.0)) / 2;
}

/// The class's mean piece, in pixels. By grade, small pieces weigh as much as large ones.
ColourTable mean_colours(Pieces pieces, bool is_good, Quantity quantity) {
    const auto count = static_cast<double>(std::ranges::count(pieces, is_good, &Piece::is_good));
    double mean_pixels = 0;
    for (const Piece* piece : pieces) mean_pixels += piece->pixels / static_cast<double>(pieces.size());
    ColourTable table;
    for (const Piece* piece : pieces) {
        if (piece->is_good == is_good) {
            table.add(piece->colours,
                      (quantity == Quantity::grade ? mean_pixels / piece->pixels : 1) / count);
        }
    }
    return table.generalised();
}

/// Always in the same order, and with the same length.
std::vector<AcceptRule> candidates(Pieces pieces, const ColourTable& background, const BinSet* given) {
    std::vector<AcceptRule> rules;
    for (const Quantity quantity : {Quantity::grade, Quantity::sum}) {
        if (given != nullptr) {
            rules.insert(rules.end(), {{*given, quantity, true}, {*given, quantity, false}});
            continue;
        }
        const ColourTable good = mean_colours(pieces, true, quantity);
        const ColourTable bad = mean_colours(pieces, false, quantity);
        for (const float ratio : ratios) {
            rules.push_back({good.telling_bins(bad, background, ratio), quantity, true});
            rules.push_back({bad.telling_bins(good, background, ratio), quantity, false});
        }
    }
    return rules;
}

std::vector<double> estimates(Pieces pieces, const AcceptRule& rule) {
    std::vector<double> values(pieces.size());
    std::ranges::transform(pieces, values.begin(), [&](const Piece* piece) {
        return piece->colours.count_in(rule.bins) / (rule.quantity == Quantity::grade ? piece->pixels : 1);
    });
    return values;
}

}  // namespace

double Cut::margin(double value) const {
    return std::log((value + floor) / (limit + floor)) / spread * (good_is_above ? 1 : -1);
}

Cut best_cut(Pieces pieces, std::span<const double> values, bool good_is_above) {
    constexpr int steps = 100;
    const auto count = static_cast<double>(values.size());
    // The floor keeps the many pieces with nothing from lying infinitely far away.
    Cut cut{.floor = std::accumulate(values.begin(), values.end(), 0.0) / count / 20 + 1e-9,
            .good_is_above = good_is_above};
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
        sum += std::log(value + cut.floor);
        squares += std::pow(std::log(value + cut.floor), 2);
    }
    cut.spread = std::sqrt(std::max(squares / count - sum * sum / count / count, 1e-6));

    const auto [least, most] = std::ranges::minmax(values);
    Cut best = cut;
    double best_accuracy = 0;
    for (int step = 1; step < steps; ++step) {
        cut.limit = (least + cut.floor) * std::pow((most + cut.floor) / (least + cut.floor),
                                                   static_cast<double>(step) / steps) -
                    cut.floor;
        if (const double accuracy = soft_accuracy(pieces, values, cut); accuracy > best_accuracy) {
            best = cut;
            best_accuracy = accuracy;
        }
    }
    return best;
}

AcceptRule choose_rule(Pieces pieces, const ColourTable& background, const BinSet* given) {
    std::vector<AcceptRule> rules = candidates(pieces, background, given);
    std::vector<double> scores(rules.size());
    for (std::size_t fold = 0; fold < folds; ++fold) {
        std::vector<const Piece*> seen;
        std::vector<const Piece*> unseen;
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            (is_held_out(index, fold) ? unseen : seen).push_back(pieces[index]);
        }
        auto score = scores.begin();
        for (const AcceptRule& rule : candidates(seen, background, given)) {
            *score++ += soft_accuracy(unseen, estimates(unseen, rule),
                                      best_cut(seen, estimates(seen, rule), rule.lists_good_colours));
        }
    }
    return std::move(rules.begin()[std::ranges::max_element(scores) - scores.begin()]);
}

}  // namespace oresight::teach
