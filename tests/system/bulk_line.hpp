#pragma once

#include "tests/system/plant_systems.hpp"

namespace oresight::test {

inline std::vector<Json> pieces_of(const std::vector<Json>& lines, int rows_a_strip = 0) {
    std::vector<Json> pieces;
    for (const Json& result : lines) {
        for (Json piece : result.value("pieces", Json::array())) {
            const std::string id = result.at("frame");
            const int top = rows_a_strip * std::stoi(id.substr(id.find('_') + 1));
            for (const char* key : {"y", "top"}) piece[key] = piece.at(key).get<int>() + top;
            pieces.push_back(piece);
        }
    }
    return pieces;
}

/// The real daemon with the demo's recipe for pieces.
class Bulk : public Line {
protected:
    Bulk() {
        std::filesystem::copy(
            SOURCE_FOLDER "/models/demo/bulk", folder.path(),
            std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
    }

    void simulate(const std::string& scene, const std::string& size, int pairs, const Words& more = {}) {
        Words command{"simulate", recording,
                      "--scene",  scene,
                      "--size",   size,
                      "--pairs",  std::to_string(pairs),
                      "--truth",  folder / "truth.jsonl"};
        command.insert(command.end(), more.begin(), more.end());
        ASSERT_EQ(oresight(command).status, 0);
    }
    Outcome replay(const Words& more = {}) {
        Words command{"replay", recording, "--recipe", recipe};
        command.insert(command.end(), more.begin(), more.end());
        return oresight(command);
    }
    void edit(const std::string& file, const std::string& from, const std::string& to) {
        std::string text = content_of(recipe);
        folder.write(file, text.replace(text.find(from), from.size(), to));
    }
    [[nodiscard]] std::vector<Json> truth() const {
        return Outcome{.out = content_of(folder / "truth.jsonl")}.lines();
    }
    Outcome send() { return oresight({"send", recording, "--connect", lane_status().at("source")}); }

    const std::string recording = folder / "feed";
    const std::string recipe = folder / "recipe.yaml";
};

}  // namespace oresight::test
