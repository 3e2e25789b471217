#pragma once

#include "service/codec/decode.hpp"
#include "service/pipeline/backend_choice.hpp"
#include "service/recipe/recipe.hpp"
#include "service/sources/recording/recording.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/output.hpp"

/// Options that several commands take.
namespace oresight::tools {

Option add_recording_argument(Command command, std::filesystem::path& recording);
/// Logs what is wrong with its names.
Recording open_recording(const Path& folder, const Recipe& recipe);
void add_recipe_option(Command command, std::filesystem::path& recipe);
void add_backend_options(Command command, BackendSettings& backend);
/// Also sets the default, which depends on where the output goes.
void add_format_option(Command command, Format& format, std::initializer_list<Format> choices);
void add_decoding_options(Command command, Decoding& decoding);
Option add_lane_option(Command command, std::string& lane);
Option add_cameras_option(Command command, int& cameras);
Option add_size_option(Command command, Size& size, const std::string& help);

}  // namespace oresight::tools
