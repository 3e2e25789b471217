#pragma once

#include "service/teach/finder_teacher.hpp"

namespace oresight::teach {

/// One threshold, a cube and a limit on its count, for buckets with one stone a frame. Unless the lesson
/// gives the colours, they are the good pieces', so that what is like nothing taught is rejected. Throws
/// `Error` where no threshold or no colour serves.
Taught teach_colours(const Lesson& lesson, const Feed& feed, const Finder& finder, const Listener& listener);

}  // namespace oresight::teach
