#pragma once

#include "service/teach/lesson.hpp"

namespace oresight::teach {

struct LabelPage {
    /// It needs nothing beside it.
    std::string html;
    std::size_t pieces = 0;
    std::size_t groups = 0;
    std::vector<std::string> faults;
};

/// Finds the pieces of the lesson's `unlabelled` feed, for somebody to mark their classes. Throws `Error`.
LabelPage make_label_page(const Lesson& lesson, const Listener& listener);

}  // namespace oresight::teach
