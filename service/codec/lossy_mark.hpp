#pragma once

#include "service/base/files.hpp"

namespace oresight {

/// A JPEG comment, with its marker and length. It goes wherever the file is copied.
inline constexpr std::string_view lossy_mark{"\xff\xfe\x00\x19oresight lossy evidence", 27};
/// libjpeg's JFIF header ends there.
inline constexpr std::size_t lossy_mark_at = 20;

inline std::string marked_as_lossy(std::string jpeg) {
    return jpeg.insert(lossy_mark_at, lossy_mark);
}

inline bool is_marked_as_lossy(Bytes file) {
    return file.size() > lossy_mark_at && text_of(file).substr(lossy_mark_at).starts_with(lossy_mark);
}

}  // namespace oresight
