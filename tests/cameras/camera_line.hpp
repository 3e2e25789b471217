#pragma once

#include "service/codec/decode.hpp"
#include "service/simulation/gige/simulated_rig.hpp"
#include "service/simulation/synthetic_camera.hpp"
#include "tests/system/plant_systems.hpp"

namespace oresight::test {

/// The real daemon with the demo model, and simulated cameras that show a loop of synthetic stones.
class CameraLine : public Line {
protected:
    /// A prime, so that no slip by a few triggers can give the same picture.
    static constexpr std::uint64_t loop = 251;
    static constexpr Size size{96, 64};
    static constexpr const char* both = "cameras: {front: {address: 127.0.0.1}, back: {address: 127.0.0.2}}";

    CameraLine() { write_recipe(""); }

    void write_recipe(const std::string& more) {
        folder.write("recipe.yaml",
                     "cube: " SOURCE_FOLDER
                     "/models/demo/cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 20}\n" +
                         more);
    }
    /// The same features for both cameras.
    static std::string with(const std::string& features) {
        return fmt::format(
            "cameras: {{front: {{address: 127.0.0.1, features: {0}}}, back: {{address: 127.0.0.2, features: "
            "{0}}}}}",
            features);
    }

    /// Each trigger's result, as replay gives it for the same pixels. A trigger's place is its number in the
    /// loop.
    std::vector<Json> replayed() {
        std::vector<std::uint8_t> pixels(size.pixels() * bytes_per_pixel);
        for (const Side side : both_sides) {
            create_directories(folder / "loop" / name_of(side));
            for (std::uint64_t trigger = 0; trigger < loop; ++trigger) {
                settings.draw(trigger, side, pixels);
                const Payload payload{.bytes = pixels,
                                      .format = PayloadFormat::bgr8,
                                      .size = size,
                                      .stride = pixels.size() / size.height};
                write_file(folder / "loop" / name_of(side) / fmt::format("{}.bmp", trigger),
                           encode_bmp(decode(payload, {}, {}).view));
            }
        }
        return oresight({"replay", folder / "loop", "--recipe", folder / "recipe.yaml", "--backend", "cpu"})
            .lines();
    }
    static Json numbers_of(const Json& result) {
        return {result.at("decision"), result.at("span"), result.at("area"), result.at("sum_front"),
                result.at("sum_back")};
    }

    void await_trigger(std::uint64_t number) {
        await("a trigger", [&] { return rig->trigger() >= number; });
    }
    static Json next_verdict(Client& client) {
        Json result = client.next();
        while (result.at("decision") == "fault") result = client.next();
        return result;
    }
    std::string message_of(const std::string& alarm) {
        await_alarm(alarm);
        const Json alarms = status().at("alarms");
        const auto found =
            std::ranges::find(alarms, Json(alarm), [](const Json& one) { return one.at("name"); });
        return found == alarms.end() ? "" : found->value("message", "");
    }

    /// Drawn ahead, since a camera that has to draw falls behind its triggers under a sanitizer.
    static std::vector<std::vector<std::uint8_t>> loop_of(Side side) {
        const SyntheticCamera camera(size, 1);
        std::vector frames(loop, std::vector<std::uint8_t>(size.pixels() * bytes_per_pixel));
        for (std::uint64_t trigger = 0; trigger < loop; ++trigger) {
            camera.draw(trigger, side, frames[trigger]);
        }
        return frames;
    }

    const oresight::Each<Side, std::vector<std::vector<std::uint8_t>>> stones{loop_of(front), loop_of(back)};
    SimulatedRig::Settings settings{
        .addresses = {"127.0.0.1", "127.0.0.2"},
        .size = size,
        .triggers_a_second = 100,
        .draw = [this](std::uint64_t trigger, Side side, std::span<std::uint8_t> pixels) {
            const std::vector<std::uint8_t>& frame = stones[side].at(trigger % loop);
            std::memcpy(pixels.data(), frame.data(), std::min(pixels.size(), frame.size()));
        }};
    std::unique_ptr<SimulatedRig> rig;
};

}  // namespace oresight::test
