#pragma once

#include "service/taught/taught_model.hpp"

namespace oresight {

/// Reads a model and the pictures beside it, and checks them in full. An `Error` names the file and the
/// cause.
TaughtModel read_taught_model(const Path& file, int cameras);

/// Writes model.json, and each camera's background as a picture.
void save_taught_model(const TaughtModel& model, int cameras, const Path& folder);

std::uint64_t digest_of(const TaughtModel& model, int cameras);

}  // namespace oresight
