#pragma once

#include "service/teach/chute.hpp"
#include "service/teach/colour_table.hpp"

namespace oresight::teach {

/// A pair's unmasked pixels, parted into background and all else.
class ColourCensus {
public:
    /// Where `painted` is given, its pixels that are not black go to `painted_colours` instead of
    /// `foreground`.
    void add(const ImageView& frame, const CameraView& view, const GreyPicture* painted = nullptr);

    ColourTable background;
    ColourTable foreground;
    ColourTable painted_colours;
};

}  // namespace oresight::teach
