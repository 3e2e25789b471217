#pragma once

#include <bitset>

#include "service/domain/piece.hpp"
#include "service/taught/traits.hpp"

namespace oresight {

using ClassSet = std::bitset<most_classes>;

/// Support vector machines with a Gaussian kernel, one for each class, which share their vectors.
struct Classifier {
    /// That of a piece which is as like an accepted class as like another.
    static constexpr double even_score = 0.5;

    /// A trait that the machines use.
    struct Input {
        std::size_t trait = 0;
        float centre = 0;
        float scale = 1;
        /// Its value in each support vector.
        std::vector<float> supports;

        [[nodiscard]] float of(const Traits& traits) const { return (traits.at(trait) - centre) * scale; }
    };
    struct Class {
        float bias = 0;
        /// For each support vector.
        std::vector<float> weights;
        /// For each trait: where its pieces lay, and beyond what a piece is none of them.
        std::vector<float> usual;
        std::vector<float> least;
        std::vector<float> most;
    };
    /// A trait, and whether the piece has more of it or less.
    struct Reason {
        std::size_t trait = 0;
        bool is_more = false;
    };

    /// In alphabetical order, like `classes`.
    ClassNames names;
    std::vector<Class> classes;
    std::vector<Input> inputs;

    /// Sets the piece's class and score.
    void classify(const Traits& traits, ClassSet accepted, Piece& piece) const;
    /// The weightiest first: what makes a classified piece unknown, or else sets it apart from the class that
    /// it is next most like.
    [[nodiscard]] std::vector<Reason> reasons(const Traits& traits, const Piece& piece) const;

private:
    using Margins = std::array<float, most_classes>;

    [[nodiscard]] Margins margins(const Traits& traits) const;
};

}  // namespace oresight
