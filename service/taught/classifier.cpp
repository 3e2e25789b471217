#include "service/taught/classifier.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace oresight {
namespace {

/// Traits come in related groups, so one alone that is out of range is chance.
constexpr int traits_of_a_stranger = 2;
constexpr std::size_t most_reasons = 3;

/// A cut piece's outline says nothing of whether it is a stranger.
std::size_t first_telling(const Piece& piece) {
    return piece.is_cut ? outline_traits : 0;
}

/// Above 0 where it lies outside of that class.
float excess(const Classifier::Class& own, const Traits& traits, std::size_t trait) {
    const float below = own.least[trait] - traits[trait];
    const float above = traits[trait] - own.most[trait];
    return below > above ? below : above;
}

}  // namespace

Classifier::Margins Classifier::margins(const Traits& traits) const {
    std::vector<float> likeness(classes.front().weights.size());
    for (const Input& input : inputs) {
        const float value = input.of(traits);
        for (std::size_t vector = 0; vector < likeness.size(); ++vector) {
            const float distance = value - input.supports[vector];
            likeness[vector] -= distance * distance;
        }
    }
    // The limit keeps clear of subnormal numbers, which are slow.
    for (float& each : likeness) each = std::exp(std::max(each, -30.0F));
    Margins found{};
    std::ranges::transform(classes, found.begin(), [&](const Class& each) {
        return std::inner_product(likeness.begin(), likeness.end(), each.weights.begin(), each.bias);
    });
    return found;
}

void Classifier::classify(const Traits& traits, ClassSet accepted, Piece& piece) const {
    const Margins found = margins(traits);
    const auto end = found.begin() + std::ssize(classes);
    piece.class_number = static_cast<int>(std::max_element(found.begin(), end) - found.begin());
    const Class& own = classes.begin()[piece.class_number];
    int strange_traits = 0;
    for (std::size_t trait = first_telling(piece); trait < own.usual.size(); ++trait) {
        strange_traits += excess(own, traits, trait) > 0 ? 1 : 0;
    }
    piece.is_unknown = strange_traits >= traits_of_a_stranger;

    float best_accepted = -10;
    float best_other = -10;
    for (std::size_t number = 0; number < classes.size(); ++number) {
        float& best = accepted[number] ? best_accepted : best_other;
        best = std::max(best, found.at(number));
    }
    const double score = 1 / (1 + std::exp(2.0 * (best_other - best_accepted)));
    piece.score = piece.is_unknown ? 0 : std::round(score * 10'000) / 10'000;
}

std::vector<Classifier::Reason> Classifier::reasons(const Traits& traits, const Piece& piece) const {
    const auto own = static_cast<std::size_t>(piece.class_number);
    Margins others = margins(traits);
    const float own_margin = std::exchange(others.at(own), -100.0F);
    const auto rival = static_cast<std::size_t>(
        std::max_element(others.begin(), others.begin() + std::ssize(classes)) - others.begin());
    const std::vector<float>& usual = classes[piece.is_unknown ? own : rival].usual;

    std::vector<std::pair<float, std::size_t>> weighed;
    for (std::size_t trait = 0; trait < usual.size(); ++trait) {
        if (piece.is_unknown) {
            const float range = classes[own].most[trait] - classes[own].least[trait];
            weighed.emplace_back(
                trait < first_telling(piece) ? 0 : excess(classes[own], traits, trait) / range, trait);
            continue;
        }
        // How much of its lead the piece would lose if this trait were the rival's.
        Traits changed = traits;
        changed.at(trait) = usual[trait];
        const Margins then = margins(changed);
        weighed.emplace_back((own_margin - others.at(rival)) - (then.at(own) - then.at(rival)), trait);
    }
    std::ranges::sort(weighed, std::greater());
    std::vector<Reason> found;
    for (const auto& [weight, trait] : std::span(weighed).first(most_reasons)) {
        if (weight > 0) found.push_back({trait, traits.at(trait) > usual[trait]});
    }
    return found;
}

}  // namespace oresight
