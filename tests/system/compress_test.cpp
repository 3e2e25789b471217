// The perceptual encoder, judged by butteraugli, and the archive's lossy copies.
#include <opencv2/imgproc.hpp>

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/matrix.hpp"
#include "tests/system/browser.hpp"

namespace oresight::test {
namespace {

class Compress : public testing::Test {
protected:
    /// Synthetic: mottled stones on a belt that is lit unevenly.
    static cv::Mat3b stones() {
        cv::RNG random;
        cv::Mat3b picture(4, 4);
        random.fill(picture, cv::RNG::UNIFORM, 30, 60);
        cv::resize(picture, picture, {203, 165});
        for (int stone = 0; stone < 9; ++stone) {
            const cv::Scalar colour(random.uniform(40, 200), random.uniform(60, 200),
                                    random.uniform(80, 230));
            cv::circle(picture, {random.uniform(0, 203), random.uniform(0, 165)}, random.uniform(10, 30),
                       colour, cv::FILLED, cv::LINE_AA);
        }
        cv::Mat grain(picture.size(), CV_16S);
        random.fill(grain, cv::RNG::NORMAL, 0, 9);
        cv::GaussianBlur(grain, grain, {}, 0.7);
        cv::merge(std::vector(3, grain), grain);
        cv::add(picture, grain, picture, cv::noArray(), CV_8U);
        return picture;
    }

    Json compress(const cv::Mat& picture, int quality) {
        write_file(in, oresight::encode(".png", picture));
        const Outcome outcome =
            oresight({"image", "compress", in, out, "--quality", std::to_string(quality)});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.lines().at(0);
    }
    double judged_distance() { return std::stod(run({"butteraugli", in, out}).out); }

    Scratch folder;
    const Path in = folder / "in.png";
    const Path out = folder / "out.jpg";
};

TEST_F(Compress, ReachesEachQualitysDistanceInFewerBytesThanLibjpeg) {
    std::uintmax_t fewer_bytes = 0;
    for (const auto& [quality, distance] : {std::pair(84, 1.945), {90, 1.474}, {95, 0.972}}) {
        const double own = compress(stones(), quality).at("distance");
        EXPECT_LE(own, distance + 0.001);
        EXPECT_NEAR(judged_distance() / distance, 0.97, 0.08) << quality;
        EXPECT_GT(file_size(out), std::exchange(fewer_bytes, file_size(out)));
    }
    write_file(out, oresight::encode(".jpg", stones()));
    const auto [plain_bytes, plain_distance] = std::pair(file_size(out), judged_distance());
    compress(stones(), 92);
    EXPECT_LT(judged_distance(), plain_distance);
    EXPECT_LT(file_size(out), plain_bytes);
}

TEST_F(Compress, TakesAnyShapeAndContent) {
    cv::Mat3b noise(37, 41);
    cv::randu(noise, 0, 256);
    const std::array<cv::Mat, 7> pictures{cv::Mat3b(1, 1, {10, 200, 90}),
                                          stones().row(80),
                                          stones()(cv::Rect(90, 0, 7, 150)),
                                          cv::Mat3b(40, 40, cv::Vec3b::all(0)),
                                          cv::Mat3b(40, 40, cv::Vec3b::all(255)),
                                          cv::Mat1b(33, 9, 77),
                                          noise};
    for (const cv::Mat& picture : pictures) {
        for (const int quality : {84, 100}) {
            compress(picture, quality);
            const std::string file = content_of(out);
            const cv::Mat3b decoded = to_matrix(decode({nullptr, bytes_of(file)}, {}, allocate_pages).view);
            cv::Mat original = picture;
            if (picture.channels() == 1) cv::cvtColor(picture, original, cv::COLOR_GRAY2BGR);
            ASSERT_EQ(decoded.size(), picture.size());
            // Butteraugli needs 8x8 pixels.
            if (std::min(picture.rows, picture.cols) < 8) {
                EXPECT_GT(cv::PSNR(decoded, original), 28) << picture.size();
            } else {
                EXPECT_LT(judged_distance(), quality == 100 ? 0.6 : 2.1) << picture.size();
            }
        }
    }
}

TEST_F(Compress, MistakesAreNamed) {
    write_file(in, oresight::encode(".png", cv::Mat1b(8, 8, 3)));
    EXPECT_THAT(oresight({"image", "compress", in, folder / "out.png"}).err, HasSubstr("must end in .jpg"));
    EXPECT_THAT(oresight({"image", "compress", in, out, "--quality", "83"}).err, HasSubstr("--quality"));
    EXPECT_FALSE(exists(out));
    write_file(out, oresight::encode(".jpg", cv::Mat1b(8, 8, 3)));
    EXPECT_THAT(oresight({"image", "compress", out, out}).err, HasSubstr("its own original"));
}

class LossyEvidence : public Line {
protected:
    /// About 22 pairs fit as they are.
    void configure_archive(const std::string& keys = "lossy_quota_mb: 100") {
        configure(fmt::format("{}, archive: {{every: 1, quota_mb: 1, reserve_mb: 0, {}}}", listening, keys),
                  "backend: cpu\nhttp: {listen: '127.0.0.1:0'}");
    }
    void send_pairs(int count) {
        const Client camera = sender();
        const int before = lane_status().at("archive").at("saved");
        for (int sent = 0; sent < count; ++sent, ++trigger) camera.send_pair(trigger, ore_of(trigger));
        await("the archive", [&] { return lane_status().at("archive").at("saved") == before + count; });
    }
    /// Those that have a result, in any of that tier's recordings.
    [[nodiscard]] std::map<Seq, Path> pairs_in(const char* tier) const {
        std::map<Seq, Path> pairs;
        std::error_code missing;
        for (const Path& recording :
             std::filesystem::directory_iterator(folder / "state" / tier / "main", missing)) {
            for (const Path& result : std::filesystem::directory_iterator(recording / "results", missing)) {
                if (result.extension() == ".json") {
                    pairs[std::stol(result.stem())] = recording / "front" / result.stem() += ".jpg";
                }
            }
        }
        return pairs;
    }
    static bool is_perceptual(const Path& jpeg) {
        return content_of(jpeg).find("\xff\xc2\x00\x11"s) != std::string::npos;
    }

    std::uint64_t trigger = 1;
};

TEST_F(LossyEvidence, OpensOnThePageButNeverReplays) {
    configure_archive();
    start();
    send_pairs(20);
    await("a copy of the oldest pair, while that is still there",
          [&] { return pairs_in("lossy").contains(1); });
    const Path copy = pairs_in("lossy").at(1);
    EXPECT_TRUE(is_perceptual(copy));
    const std::string site = "http://" + address_of("http");
    EXPECT_EQ(fetch(site + "/api/pictures?lane=main&seq=1").json().at("lossy"), false);

    send_pairs(60);
    EXPECT_FALSE(pairs_in("archive").contains(1));
    EXPECT_EQ(fetch(site + "/api/evidence?lane=main&limit=1000").json().at("results").size(), 80);
    Browser browser;
    browser.open(site + "/#main?view=archive&before=3");
    browser.click("a[aria-label='Show frame 1']");
    browser.await_text("#evidence .pair-result",
                       "A lossy copy, with nothing drawn on it · ○ reject · frame 1 ");
    await("its picture", [&] {
        return browser.evaluate("document.querySelector('#evidence .back img').naturalWidth") == 640;
    });
    EXPECT_EQ(stop(), 0);

    const Path recording = copy.parent_path().parent_path();
    const std::vector<Json> replayed =
        oresight({"replay", recording, "--recipe", recording / "recipe.yaml"}).lines();
    EXPECT_GT(replayed.size(), 50);
    for (const Json& result : replayed) {
        EXPECT_THAT(result.value("message", ""), HasSubstr("lossy copy of evidence"));
    }
}

TEST_F(LossyEvidence, KillsLoseNoPairAndLeaveNoneHalfWritten) {
    configure_archive();
    std::set<Seq> seen;
    for (int kills = 0; kills < 25; ++kills) {
        start();
        send_pairs(5);
        const Client camera = sender();
        for (int sent = 0; sent < 30; ++sent, ++trigger) camera.send_pair(trigger, ore_of(trigger));
        for (const auto& [seq, file] : pairs_in("archive")) seen.insert(seq);
        stop(SIGKILL);
    }
    start();
    send_pairs(1);
    EXPECT_EQ(stop(), 0);

    const auto exact = pairs_in("archive");
    const auto lossy = pairs_in("lossy");
    for (const Seq seq : seen) EXPECT_TRUE(exact.contains(seq) || lossy.contains(seq)) << seq;
    ASSERT_GT(lossy.size(), 100);
    std::size_t jpegs = 0;
    for (const Path& file : std::filesystem::recursive_directory_iterator(folder / "state/lossy")) {
        EXPECT_FALSE(file.filename().native().starts_with('.')) << file;
        if (file.extension() != ".jpg") continue;
        const std::string bytes = content_of(file);
        EXPECT_EQ(
            decode({nullptr, bytes_of(bytes)}, {.takes_lossy_evidence = true}, allocate_pages).view.size,
            stone_size);
        ++jpegs;
    }
    EXPECT_EQ(jpegs, 2 * lossy.size());
}

TEST_F(LossyEvidence, KeepsToItsQuotaAndNeedsNoOpenCl) {
    configure_archive("lossy_quota_mb: 1");
    create_directory(folder / "no-drivers");
    start({"OCL_ICD_VENDORS=" + (folder / "no-drivers").string()});
    send_pairs(20);
    await("the warning", [&] { return daemon->err().find("gets plain, larger JPEGs") != std::string::npos; });
    for (int round = 0; round < 4; ++round) send_pairs(50);
    const auto lossy = pairs_in("lossy");
    EXPECT_NEAR(static_cast<double>(lossy.size()), 1024 / 12.0, 2);
    EXPECT_EQ(lossy.rbegin()->first + 1, pairs_in("archive").begin()->first);
    EXPECT_FALSE(is_perceptual(lossy.begin()->second));
    EXPECT_FALSE(has_alarm("lossy_copies_failed"));
}

TEST_F(LossyEvidence, NeitherGrowsNorShrinksOnADiskThatIsNearlyFull) {
    configure_archive();
    start();
    send_pairs(70);
    EXPECT_EQ(stop(), 0);
    const auto before = static_cast<double>(pairs_in("lossy").size());
    configure(fmt::format("{}, archive: {{every: 1, quota_mb: 1, lossy_quota_mb: 100, reserve_mb: {}}}",
                          listening, space(folder.path()).available / megabyte * 2 / 3));
    start();
    for (int round = 0; round < 4; ++round) send_pairs(50);
    EXPECT_NEAR(static_cast<double>(pairs_in("lossy").size()), before, 2);
    EXPECT_GT(pairs_in("lossy").begin()->first, 150);
}

TEST_F(LossyEvidence, CanBeTurnedOff) {
    configure_archive("lossy_quota_mb: 0");
    start();
    send_pairs(40);
    EXPECT_FALSE(exists(folder / "state/lossy"));
}

}  // namespace
}  // namespace oresight::test
