#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernels/model.hpp"
#include "service/codec/decode.hpp"
#include "service/domain/file_names.hpp"
#include "service/domain/result.hpp"
#include "service/recipe/baseline.hpp"

namespace oresight {

template <typename Number>
struct Limits {
    std::optional<Number> least;
    std::optional<Number> most;

    [[nodiscard]] bool hold_for(Number value) const {
        return value >= least.value_or(value) && value <= most.value_or(value);
    }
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
    Limits<std::uint32_t> sum;
    Limits<double> grade;
    /// These change no verdict, and so are not part of the hash.
    Baseline baseline{};
    FileNames files{};

    [[nodiscard]] bool has_limits() const { return sum.least || sum.most || grade.least || grade.most; }

    [[nodiscard]] Decoding decoding_for(Side side) const { return decoding.for_side(side); }

    /// Throws `FrameError` unless a frame of that size suits `frame_size` and the side's mask.
    void require_fit(Side side, Size size) const;

    /// What `grade` divides by.
    [[nodiscard]] double pixels_in(std::uint32_t area) const {
        return static_cast<double>(area) * model->sampling.step * model->sampling.step * cameras;
    }
    [[nodiscard]] bool accepts(const Verdict& piece) const {
        return sum.hold_for(piece.sum()) && grade.hold_for(piece.grade);
    }
    /// Leaves `Verdict::backend` empty.
    [[nodiscard]] Verdict judge(Measurement front, Measurement back) const;
};

/// As in "blue > 15".
inline std::string presence_rule(const Sampling& sampling) {
    return fmt::format("{} {} {}", name_of(sampling.channel),
                       sampling.polarity == Polarity::above ? '>' : '<', sampling.threshold);
}

using SharedRecipe = std::shared_ptr<const Recipe>;

}  // namespace oresight
