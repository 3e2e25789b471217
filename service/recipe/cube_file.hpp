#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/colour_cube.hpp"
#include "kernels/image.hpp"
#include "service/base/files.hpp"

namespace oresight {

/// What a recipe says about its cube file. A column is named by its header, or by its number from 1.
struct CubeColumns {
    std::optional<ChannelOrder> order;
    std::vector<std::string> ignored;
    /// Only rows with these values in these columns count.
    std::map<std::string, std::string> where;
};

struct CubeFile {
    ColourCube cube;
    bool has_header = false;
};

/// Throws `Error`, with the line and the cause.
CubeFile read_cube(const Path& path, const CubeColumns& columns);

std::string to_csv(const ColourCube& cube);

}  // namespace oresight
