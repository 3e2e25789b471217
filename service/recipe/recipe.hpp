#pragma once

#include <bitset>
#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "kernels/model.hpp"
#include "service/codec/decode.hpp"
#include "service/domain/file_names.hpp"
#include "service/domain/result.hpp"
#include "service/recipe/baseline.hpp"
#include "service/recipe/limits.hpp"

namespace oresight {

struct TaughtModel;

/// No count of a pair's pixels is larger.
inline constexpr std::uint32_t largest_count = 2U * max_frame_side * max_frame_side;

/// A recipe's `pieces`. Whether the back view is mirrored is part of the model.
struct PieceSettings {
    /// How far the back frame's counted pixels move, in pixels. Both are multiples of the step.
    int back_right = 0;
    int back_down = 0;
    std::uint32_t area_above = 8;
    /// Frames are strips of one endless picture.
    bool is_stream = false;
    /// The back view does not lie on the front one, so what it shows goes to the piece that is nearest in
    /// height.
    bool is_back_apart = false;
    /// A piece is parted where it narrows to less than this share of its breadth on both sides.
    double neck = 0;
    /// Slivers beside their frame's largest piece are left out.
    bool ignores_slivers = false;

    friend bool operator==(const PieceSettings&, const PieceSettings&) = default;
};

/// How to judge one material. It is shared between threads, and so is never changed once in use.
struct Recipe {
    std::string name;
    std::string hash;
    SharedModel model;
    int cameras = 2;
    Decoding decoding;
    std::optional<Size> frame_size;
    std::uint32_t span_above = 40;
    std::uint32_t area_above = 0;
    std::optional<PieceSettings> pieces;
    ClassNames class_names;
    Limits accept;
    /// Null unless the recipe has a `model`.
    std::shared_ptr<const TaughtModel> taught;
    /// Among those of its classifier.
    std::bitset<most_classes> accepted_classes;
    /// These change no verdict, and so are not part of the hash.
    Baseline baseline{};
    FileNames files{};

    [[nodiscard]] bool has_limits() const { return !accept.all().empty(); }
    /// In pixels: about how long the smallest piece is.
    [[nodiscard]] int shortest_piece() const {
        return model->sampling.step *
               static_cast<int>(pieces ? std::sqrt(pieces->area_above) + 1 : span_above);
    }
    [[nodiscard]] bool is_stream() const { return pieces && pieces->is_stream; }

    /// Its pieces come from a taught background, and a classifier judges them in place of a cube.
    [[nodiscard]] bool has_classifier() const { return model->takes_swatches; }
    [[nodiscard]] bool corrects_light(Side side) const;

    [[nodiscard]] Decoding decoding_for(Side side) const { return decoding.for_side(side); }

    /// The same, where only the kernels are to read the frame. Light is corrected in colour.
    [[nodiscard]] Decoding kernel_decoding_for(Side side) const {
        Decoding own = decoding_for(side);
        own.keeps_mosaics = !corrects_light(side) || has_classifier();
        return own;
    }

    /// Throws `FrameError` unless a frame of that size suits `frame_size` and the side's mask.
    void require_fit(Side side, Size size) const;

    /// What `grade` divides by.
    [[nodiscard]] std::uint32_t pixels_in(std::uint32_t area) const {
        return area * static_cast<std::uint32_t>(model->sampling.step * model->sampling.step * cameras);
    }

    /// Takes the whole frame for one stone. Like the next, it leaves `Verdict::backend` empty.
    [[nodiscard]] Verdict judge(Measurement front, Measurement back, const ClassCounts& classes = {}) const;
    /// Judges each piece, and adds them to the verdict on their frame. A strip has only its pieces' numbers.
    [[nodiscard]] Verdict judge(std::vector<Piece> found, std::optional<Verdict> frame) const;
};

/// As in "blue > 15".
inline std::string presence_rule(const Sampling& sampling) {
    return fmt::format("{} {} {}", name_of(sampling.channel),
                       sampling.polarity == Polarity::above ? '>' : '<', sampling.threshold);
}

using SharedRecipe = std::shared_ptr<const Recipe>;

}  // namespace oresight
