#pragma once

#include "service/teach/finder_teacher.hpp"

namespace oresight::teach {

/// Finds and measures the feed's pieces, and trains a classifier on them. Throws `Error` where they are too
/// few.
Taught teach_classifier(const Feed& feed, const Finder& finder, const Listener& listener);

}  // namespace oresight::teach
