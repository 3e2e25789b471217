#pragma once

#include "service/taught/taught_model.hpp"
#include "service/teach/plate_mixtures.hpp"

namespace oresight::teach {

/// What one camera's sheets show.
struct CameraSurvey {
    PlateMixtures mixtures;
    LightReference light;
    /// Nothing where no piece stands out.
    std::optional<PieceSizes> sizes;
    /// The threshold that shows most of the pieces, by which the cameras' health is watched.
    Sampling presence;
};

/// The sheets were read at `blank`'s step.
CameraSurvey survey_camera(const Feed& feed, std::span<const ReadSheet* const> sheets, Side side,
                           const TaughtModel& blank);

}  // namespace oresight::teach
