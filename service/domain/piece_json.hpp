#pragma once

#include "service/domain/result.hpp"

namespace oresight {

/// Adds those of the two fields that it has to an object that is still open.
void append_classes_and_pieces(std::string& json, const Verdict& verdict);

}  // namespace oresight
