#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/colour_cube.hpp"
#include "kernels/image.hpp"
#include "kernels/model.hpp"
#include "service/base/files.hpp"
#include "service/domain/piece.hpp"

namespace oresight {

/// What a recipe says about its cube file. A column is named by its header, or by its number from 1.
struct CubeColumns {
    std::optional<ChannelOrder> order;
    std::vector<std::string> ignored;
    /// Only rows with these values in these columns count.
    std::map<std::string, std::string> where;
    /// The column that names each colour's class, or empty.
    std::string classes;
};

struct CubeFile {
    ColourCube cube;
    bool has_header = false;
    std::optional<ClassCube> classes;
    ClassNames class_names;
};

/// Throws `Error`, with the line and the cause.
CubeFile read_cube(const Path& path, const CubeColumns& columns);

std::string to_csv(const Model& model, const ClassNames& class_names);

}  // namespace oresight
