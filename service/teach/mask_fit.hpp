#pragma once

#include <opencv2/core.hpp>

#include "service/codec/decode.hpp"

namespace oresight::teach {

/// How often each cell of the presence grid was set, with no mask, and what that says of one.
class MaskFit {
public:
    MaskFit(Size frame, const Sampling& sampling);

    void add(const ImageView& view);

    /// Where the mask, which was turned by `rotation`, fits far better turned again or inverted, or is of no
    /// use. Otherwise it is empty.
    [[nodiscard]] std::string advice(const Mask& mask, int rotation, Side side) const;

private:
    /// In cells a frame.
    struct Effect {
        std::size_t kept_walls = 0;
        std::size_t hidden_walls = 0;
        std::size_t kept_stones = 0;
        std::size_t hidden_stones = 0;

        [[nodiscard]] std::size_t misfit() const { return kept_walls + hidden_stones; }
        [[nodiscard]] Effect inverted() const {
            return {hidden_walls, kept_walls, hidden_stones, kept_stones};
        }
    };

    [[nodiscard]] cv::Mat always_lit() const { return counts_ * 10 >= frames_ * 9; }
    /// Nothing where the mask has another size.
    [[nodiscard]] std::optional<Effect> effect_of(const GreyPicture& mask, const cv::Mat1b& walls) const;
    [[nodiscard]] bool is_far_less(std::size_t cells, std::size_t than) const;

    Size frame_;
    Size grid_;
    Sampling sampling_;
    cv::Mat1i counts_;
    int frames_ = 0;
};

}  // namespace oresight::teach
