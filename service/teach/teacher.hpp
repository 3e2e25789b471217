#pragma once

#include <functional>

#include "service/recipe/cube_file.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight::teach {

struct Lesson {
    Path accept;
    Path reject;
    Path empty;  ///< optional, like the rest
    Decoding decoding;
    /// Masks that mark the telling pixels of some `accept` frames, laid out and named like those.
    Path painted;
    /// A table of colours, of which the rows that `colours_where` picks are the telling ones.
    Path colours;
    CubeColumns colours_where;
    std::optional<Filter> prefilter;
    FileNames files;
};

/// How a piece fared under a recipe that was taught without it.
struct Trial {
    std::string name;
    bool is_good = false;
    /// How far it lay on the accepted side of the limit.
    double margin = 0;

    [[nodiscard]] bool was_right() const { return (margin >= 0) == is_good; }
};

struct Taught {
    Recipe recipe;
    bool lists_good_colours = true;
    std::vector<Trial> trials;
    /// Pairs of the two buckets that show no piece.
    std::size_t without_piece = 0;
    /// Pairs of the empty chute that the recipe takes for a piece.
    std::size_t false_pieces = 0;
    std::size_t empty_pairs = 0;
    std::vector<std::string> faults;
    /// Settings that were found from the frames.
    std::vector<std::string> notes;
};

/// `progress` gets the pairs read so far and those expected, on any thread. Throws `Error`.
Taught teach(const Lesson& lesson, const std::function<void(std::size_t done, std::size_t total)>& progress);

}  // namespace oresight::teach
