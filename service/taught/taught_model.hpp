#pragma once

#include "service/taught/background.hpp"
#include "service/taught/classifier.hpp"
#include "service/taught/light.hpp"

namespace oresight {

/// How cells become pieces.
struct Outlining {
    /// A cell is solid where the evidence within so many cells of it says so.
    int smoothing = 1;
    /// The evidence that a cell needs to speak for a piece, in `costs_a_nat`.
    int doubt = 0;
    /// Holes of up to so many cells are filled.
    int largest_hole = 0;
    /// Two materials are two pieces where they meet along less than this share of the smaller one's outline.
    float contact = 0;
    /// One more than the class that looks like a shadow, or 0. Within so many cells of another material, it
    /// is taken for that one's shadow.
    int shadow_material = 0;
    int shadow_reach = 0;
    /// What looks like a shadow that no piece casts is a grey stone. Otherwise that holds only in a frame
    /// that shows no other.
    bool has_no_stray_shadows = false;
};

/// A background with its tables, which take a while to make and so are shared.
struct Scenery {
    explicit Scenery(Background taught) : background(std::move(taught)), tables(background) {}

    Background background;
    CellTables tables;
};

/// What `teach` found that is too much for a recipe's keys. Beside a cube, it has only the light. It is
/// shared between threads, and so is never changed once in use.
struct TaughtModel {
    /// Of its cells.
    int step = 4;
    Each<Side, LightReference> light;
    /// The light is measured on so many of the last rows of cells, or with 0 on the whole frame.
    int light_rows = 0;

    Each<Side, std::shared_ptr<const Scenery>> scenery;
    Outlining outlining;
    /// It has no classes until teaching is done.
    Classifier classifier;
    /// Of all the above, once it is saved or read.
    std::uint64_t digest = 0;

    [[nodiscard]] bool finds_pieces() const { return scenery[Side::front] != nullptr; }
};

}  // namespace oresight
