#pragma once

#include "service/teach/lesson.hpp"

namespace oresight::teach {

/// A classifier's recipe, or a colour rule's where that does as well. The lesson's aim is not applied yet.
/// Throws `Error`.
Taught teach(const Lesson& lesson, const Listener& listener);

}  // namespace oresight::teach
