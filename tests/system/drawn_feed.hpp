#pragma once

#include <opencv2/core.hpp>

#include "tests/system/line.hpp"

namespace oresight::test {

struct DrawnStone {
    cv::Point centre;
    cv::Size half_axes;
    double angle = 0;
    cv::Scalar colour;
    /// The standard deviation of its fine mottling.
    double roughness = 2;
    /// A spot in its middle, a third as wide.
    std::optional<cv::Scalar> spot;
    std::string label;
};

using Stones = std::vector<DrawnStone>;

DrawnStone at(DrawnStone stone, cv::Point centre, int radius);

/// Each piece's value of one field, left to right.
std::vector<Json> across(const Json& result, const char* field);

inline auto are_all(const char* decision) {
    return testing::Each(std::string(decision));
}

/// Synthetic frames of stones on a noisy background, and what the real program makes of them.
class DrawnFeed : public Line {
protected:
    /// Gives a frame's stones.
    using Draw = std::function<std::vector<DrawnStone>()>;

    /// Grey, twice as bright on the right as on the left, and streaked.
    void use_uneven_belt();
    void use_dark_chute();

    /// Somewhere clear of the frame's edges.
    DrawnStone round_stone(const cv::Scalar& colour, double roughness = 2);
    [[nodiscard]] cv::Mat3b picture_of(const std::vector<DrawnStone>& stones);
    /// Replaces the recording. The back view is mirrored, and stones that have labels get a LabelMe file.
    void record(const std::string& name, int frames, const Draw& draw);
    void put(const std::string& name, Side side, int id, const cv::Mat& picture);

    /// From the buckets `good` and `bad`, into the scratch folder itself, where a lane finds it.
    Outcome teach(Words more = {});
    std::vector<Json> replay(const std::string& name, const std::string& backend = "cpu");
    /// Of so many frames that teaching has not seen.
    std::multiset<std::string> decisions_on(int frames, const Draw& draw);
    /// Sends one pair to a running lane, and returns its result.
    Json send(Client& cameras, const std::vector<DrawnStone>& stones);
    /// Sends so many, and returns the alarm under which the last is suspect, or nothing.
    std::string suspicion_after(int pairs, Client& cameras, const Draw& draw);

    cv::Mat3f background;
    cv::Scalar light = cv::Scalar::all(1);
    int cameras_in_use = 1;
    /// Changes each picture, as a camera might.
    std::function<void(cv::Mat3b&, Side)> camera = [](cv::Mat3b&, Side) {};
    cv::RNG random;

private:
    cv::Mat3b seen_by(Side side, const std::vector<DrawnStone>& stones);

    std::uint64_t trigger_ = 0;
};

}  // namespace oresight::test
