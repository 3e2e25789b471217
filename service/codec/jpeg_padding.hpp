#pragma once

#include "service/base/files.hpp"

namespace oresight {

/// Whether all that a decoder warns of is zero bytes before markers, which hardware encoders add for
/// alignment. Damage leaves bytes before a marker too, and TurboJPEG does not say which they were.
bool is_sound_but_for_padding(Bytes jpeg);

}  // namespace oresight
