#pragma once

#include "service/taught/light.hpp"
#include "service/teach/plate.hpp"

namespace oresight::teach {

/// With no knowledge of the pieces: 255 where most plates show a smooth stretch that goes on from their top
/// and bottom. That leaves out a stone that always lies in the middle.
cv::Mat1b first_guess_at_clear_cells(std::span<const Plate> plates);

/// The background's colours, from the plates' clear cells, and filled in where there are none. A stream's has
/// one row.
cv::Mat3b background_picture(std::span<const Plate> plates, bool is_stream);

/// Cells of that picture that are brightly lit and seldom covered. There may be none.
LightReference choose_light_probes(const cv::Mat3b& picture, std::span<const Plate> plates);

}  // namespace oresight::teach
