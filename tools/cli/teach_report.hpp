#pragma once

#include "service/teach/lesson.hpp"

namespace oresight::tools {

/// How the pieces fared, with the limit moved by `shift`, and what that costs.
void print_trials(const teach::Taught& taught, const teach::Lesson& lesson, double shift);

/// Prints what the user should know of the recordings. Returns whether any of it is a warning.
bool print_findings(const teach::Taught& taught, const teach::Lesson& lesson);

}  // namespace oresight::tools
