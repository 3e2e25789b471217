#pragma once

#include <functional>

#include "service/recipe/cube_file.hpp"
#include "service/recipe/recipe.hpp"
#include "service/teach/trials.hpp"

namespace oresight::teach {

/// What the user gives.
struct Lesson {
    /// Either these two buckets,
    Path accept;
    Path reject;
    /// or mixed feed with labels.
    Path labelled;
    std::vector<std::string> accepted_classes;
    /// In place of all those: mixed feed that is yet to be labelled.
    Path unlabelled;

    Path empty;  ///< optional, like the rest
    bool is_stream = false;
    /// Even where a colour rule would sort as well.
    bool wants_classifier = false;
    Aim aim;
    Decoding decoding;
    /// Masks that mark the telling pixels of some `accept` frames, laid out and named like those.
    Path painted;
    /// A table of colours, of which the rows that `colours_where` picks are the telling ones.
    Path colours;
    CubeColumns colours_where;
    std::optional<Filter> prefilter;
    FileNames files;

    [[nodiscard]] bool gives_colours() const { return !painted.empty() || !colours.empty(); }
};

/// Hears how far teaching has come.
struct Listener {
    /// With about how many pairs the stage will read.
    std::function<void(std::string_view stage, std::size_t pairs)> begin;
    /// Any thread may call it.
    std::function<void()> note_pair_read;
};

/// A recipe, with how it did on pieces that it was taught without.
struct Taught {
    Recipe recipe;
    std::vector<Trial> trials;
    /// Moves the recipe's limit by so much of a trial's margin, towards the good pieces.
    std::function<void(Recipe&, double shift)> move_limit;
    /// What it found beside the labelled pieces, or beside a frame's one stone.
    std::size_t extra_pieces = 0;
    /// Pairs of the empty chute in which it finds a piece.
    std::size_t false_pieces = 0;
    std::size_t empty_pairs = 0;
    std::vector<std::string> faults;
    /// What was found from the frames.
    std::vector<std::string> notes;
};

}  // namespace oresight::teach
