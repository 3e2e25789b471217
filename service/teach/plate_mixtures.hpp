#pragma once

#include "service/taught/background.hpp"
#include "service/teach/plate.hpp"

namespace oresight::teach {

struct PlateMixtures {
    Background background;
    /// One more than the class that is mostly darker than the background and of its tint, as a shadow is; or
    /// 0.
    int shadow_material = 0;
};

/// How the plates' clear cells vary around the picture, and what each class is made of.
PlateMixtures learn_mixtures(const cv::Mat3b& picture, std::span<const Plate> plates, int classes,
                             double typical_area);

}  // namespace oresight::teach
