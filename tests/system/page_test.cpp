// The operator's page, in a real browser with a real mouse.
#include "tests/system/browser.hpp"
#include "tests/system/bulk_line.hpp"

namespace oresight::test {
namespace {

using testing::Not;

constexpr const char* with_page = "backend: cpu\nhttp: {listen: '127.0.0.1:0'}";
constexpr const char* escape_key = "\uE00C";
constexpr const char* enter_key = "\uE007";

template <typename Base>
class WithBrowser : public Base {
protected:
    WithBrowser() { browser.set_screen(1024, 768); }

    void open(const std::string& place) { browser.open("http://" + this->address_of("http") + "/" + place); }
    void await_true(const std::string& expression) {
        await(expression, [&] { return browser.evaluate(expression) == true; });
    }
    /// Until the page has shown a status that it asked for after this call.
    void await_refresh() {
        for (int change = 0; change < 2; ++change) {
            const std::string clock = browser.text("#daemon");
            await("a refresh", [&] { return browser.text("#daemon") != clock; });
        }
    }
    void expect_a_fit_on_each_screen() {
        for (const auto& [width, height] : {std::pair(390, 740), {1024, 768}}) {
            browser.set_screen(width, height);
            await("a page that fits", [&] { return browser.fits(); });
        }
        EXPECT_THAT(browser.errors(), ElementsAre());
    }

    Browser browser;
};

class Console : public WithBrowser<Line> {
protected:
    void start_archiving(const std::string& archive) {
        start_with(fmt::format("{}, archive: {}", listening, archive), with_page);
    }
    /// In portions, so that the archive keeps up.
    void send_pairs(int count) {
        Client camera = sender();
        for (int sent = 1; sent <= count; ++sent) {
            ++last_id;
            camera.send_pair(last_id, ore_of(last_id), sent % 50 == 0 || sent == count);
            if (sent % 50 != 0 && sent != count) continue;
            camera.next();
            if (!archives_all) continue;
            await("the evidence", [&] { return lane_status().at("archive").at("saved") == last_id; });
        }
    }
    void send_fault() {
        Client camera = sender();
        camera.send_stone(++last_id, front, 9);
        camera.send_frame(header_for(last_id, back, {.format = PayloadFormat::image_file}), "no picture");
        await("the fault", [&] { return lane_status().at("fault") > 0; });
    }
    void await_first_row(const std::string& frame) {
        await("frame " + frame + " on top",
              [&] { return browser.text("#listing tr:first-child .frame") == frame; });
    }

    std::uint64_t last_id = 0;
    bool archives_all = false;
};

TEST_F(Console, ShowsALaneLiveAndSaysWhenItHasLostTheDaemon) {
    const std::string port = free_port();
    start_with("watch: in, archive: {keep: reject}",
               "backend: cpu\nhttp: {listen: '127.0.0.1:" + port + "'}");
    const std::string trap = "<img src=x onerror=\"document.title='run'\">";
    drop_pair(trap, 2);
    open("");
    browser.await_text(".card", "recipe stones");
    browser.click(".card h2");
    browser.await_text("#pair .pair-result", "reject · frame " + trap);
    browser.await_text("#histograms", "1 piece by sum");
    browser.await_text("#gallery", "reject");
    await_true("document.querySelector('#pair .back img').naturalWidth == 640");
    drop_pair("2", 9);
    browser.await_text("#pair .pair-result", "frame 2");
    expect_a_fit_on_each_screen();
    EXPECT_EQ(browser.evaluate("document.title"), "oresight");

    // A daemon that hangs closes no connection.
    daemon->signal(SIGSTOP);
    browser.await_text("#lost", "No connection");
    stop(SIGKILL);
    start();
    await("the page to recover", [&] { return browser.text("#lost").empty(); });

    browser.open("http://elsewhere.test:" + port + "/api/status");
    EXPECT_THAT(browser.text("body"), HasSubstr("unknown_host"));
}

TEST_F(Console, AnyArchivedStoneIsThreeClicksFromTheOverview) {
    start_archiving("{every: 1}");
    archives_all = true;
    send_pairs(170);
    open("");
    browser.click(".card .to-archive");
    browser.click("#groups a:nth-child(3)");
    browser.click("a[aria-label='Show frame 33']");
    browser.await_text("#evidence .pair-result", "frame 33");
    await_true("document.querySelector('#evidence .front img').naturalWidth == 640");
    browser.type("#close", escape_key);
    await_true(
        "!document.querySelector('#evidence').open && document.activeElement.ariaLabel == 'Show frame 33'");
}

TEST_F(Console, AFaultBehindManyResultsIsFoundAndOpensFromItsRow) {
    start_archiving("{keep: fault}");
    send_fault();
    send_pairs(45'000);
    open("#main?view=results");
    browser.choose("[name=decision]", "fault");
    browser.click("#listing a");
    browser.await_text("#evidence .pair-result", "fault · frame 1 ");

    open("#main?view=archive&decision=accept");
    browser.await_text("#listing-note", "None.");
}

TEST_F(Console, ASearchMindsNeitherCaseNorSpacesAndNoNumberIsCutOnAPhone) {
    start_with("watch: in, archive: {every: 1}", with_page);
    drop_pair("Stein 46", 50);
    drop_pair("a-frame-with-a-name-that-is-far-too-long-for-any-phone-to-show-in-one-line", 9);
    open("#main?view=results");
    await_true("document.querySelectorAll('#listing a').length == 2");
    expect_a_fit_on_each_screen();
    browser.type("[name=frame]", " stein 46 ");
    await("the one row", [&] { return browser.text("#listing .frame") == "Stein 46"; });
}

TEST_F(Console, TheDownloadHoldsWhatTheFilterShows) {
    start_with(listening, with_page);
    send_pairs(60);
    open("#main?view=results&decision=accept");
    await_first_row("60");
    browser.click("#older");
    await_first_row("37");
    const Path file = browser.download("#download");
    EXPECT_EQ(file.filename(), "results_main_accept.csv");
    EXPECT_EQ(std::ranges::count(content_of(file), '\n'), 1 + lane_status().at("accept").get<int>());

    browser.choose("[name=when]", "last");
    browser.await_text("#listing-note", "None.");
    EXPECT_THAT(browser.download("#download").filename().string(), HasSubstr("_from-20"));
}

TEST_F(Console, NothingMovesUnderThePointerOrTheFocus) {
    start_archiving("{every: 1}");
    archives_all = true;
    send_pairs(5);
    open("#main?view=results");
    browser.point_at("a[aria-label='Show frame 4']");
    send_pairs(3);
    await_refresh();
    browser.click();
    browser.await_text("#evidence .pair-result", "frame 4 ");
    browser.click("#close");
    browser.point_at("#trail");
    await_first_row("8");

    browser.type("a[aria-label='Show frame 8']", "\uE004");  // Tab
    send_pairs(3);
    await_refresh();
    browser.type(":focus", enter_key);
    browser.await_text("#evidence .pair-result", "frame 7 ");
}

TEST_F(Console, PagingIsSteadyBothWaysAndTheAddressHoldsThePlace) {
    start_with(listening, with_page);
    send_pairs(70);
    open("#main?view=results");
    await_first_row("70");
    browser.click("#older");
    await_first_row("50");
    browser.click();
    await_first_row("30");
    browser.reload();
    await_first_row("30");
    browser.click("#newer");
    await_first_row("50");
    browser.back();
    await_first_row("30");
    browser.click("#newest");
    await_first_row("70");

    browser.choose("[name=decision]", "reject");
    await_first_row("49");
    browser.reload();
    await_first_row("49");
    EXPECT_EQ(browser.evaluate("document.querySelector('[name=decision]').value"), "reject");
}

class ManyLanes : public WithBrowser<Line> {
protected:
    ManyLanes() {
        std::string yaml = with_page + "\nresults: {listen: '127.0.0.1:0'}\nlanes:\n"s;
        for (int lane = 0; lane < 12; ++lane) {
            yaml += fmt::format(
                "- {{name: lane{0}, recipe: deep{0}.yaml, {1}, health: {{ignore: [cameras_silent]}}}}\n",
                lane, listening);
            folder.write(
                fmt::format("deep{}.yaml", lane),
                "cube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 100, min_grade: 0.01}");
        }
        write_file(config, yaml);
        start();
    }
};

TEST_F(ManyLanes, EveryScreenCountsTheAlarmsAndACardKeepsItsState) {
    sender(0).send_pair(1, 9);
    browser.set_screen(390, 740);
    open("");
    browser.await_text("#alarm-count", "No alarms");
    browser.point_at(".card:last-child");
    for (int lane = 0; lane < 12; ++lane) folder.write(fmt::format("deep{}.yaml", lane), "cube: [");
    daemon->signal(SIGHUP);
    browser.await_text("#alarm-count", "12 alarms");
    await_true("scrollY > 1000 && document.querySelector('#alarm-bar').getBoundingClientRect().top == 0");
    // By now that pair is no longer in the last seconds.
    await("a pause", [&] {
        return fetch("http://" + address_of("http") + "/api/status")
                   .json()["lanes"][0]["last_seconds"]["accept"] == 0;
    });
    await_refresh();
    EXPECT_THAT(browser.text(".card:first-child .state"), HasSubstr("Sorting"));
    EXPECT_THAT(browser.text(".card:first-child .own-alarms"), HasSubstr("1 alarm: recipe rejected"));

    browser.click(".card:last-child h2");
    browser.await_text("#place", "lane11");
    EXPECT_EQ(browser.evaluate("scrollY"), 0);
    Client frozen = sender(3);
    for (std::uint64_t id = 1; id <= 40; ++id) frozen.send_pair(id, 9);
    browser.await_text("#alarm-bar summary", "1 not ready");
    browser.click("#alarm-bar summary");
    browser.await_text("#alarms li:first-child", "lane3: camera frozen");
    EXPECT_THAT(browser.text("#alarms"), HasSubstr("deep11.yaml"));
    EXPECT_EQ(browser.evaluate(
                  "getComputedStyle(document.querySelector('#alarms p'), '::first-letter').textTransform"),
              "none");
}

TEST_F(ManyLanes, ALaneShowsItsLastPairEachLimitAndNothingOfAnother) {
    const Client camera = sender(0);
    for (std::uint64_t id = 1; id <= 30; ++id) camera.send_pair(id, ore_of(id));
    open("#lane0");
    browser.await_text("#pair .pair-result", "frame 30 ");
    browser.await_text("#histograms", "min 100");
    browser.await_text("#histograms", "min 0.01");
    // The zeros and the small sums lie wholly left of the limit.
    await_true(
        R"((svg => [...svg.querySelectorAll('rect.reject')].map(bar => bar.getBoundingClientRect().right)
        .every((right, _, all) => all.length > 0 && right <= svg.querySelector('.limit path').getBoundingClientRect().right))
        (document.querySelector('#histograms svg')))");
    await_true("Chart.getChart('rate').data.datasets[0].data.some(point => point.y > 0)");

    daemon->signal(SIGSTOP);
    browser.evaluate("location.hash = 'lane1'");
    browser.await_text("#place", "lane1");
    EXPECT_EQ(browser.evaluate("Chart.getChart('rate').data.datasets[0].data.length"), 0);
    EXPECT_EQ(browser.text("#histograms"), "");
    EXPECT_EQ(browser.text("#pair .pair-result"), "Loading");
    daemon->signal(SIGCONT);
}

TEST_F(Console, TheReportPrintsAndDownloads) {
    start_with(listening, with_page);
    send_pairs(1200);
    open("");
    browser.click("#tabs a:last-child");
    browser.await_text("#tables", "Nothing was recorded then");
    browser.choose("[name=period]", "range");
    browser.choose("#period [name=from]", to_iso(wall_now() - 24h).substr(0, 16));
    browser.await_text("#tables", "1,200");
    expect_a_fit_on_each_screen();
    const Path file = browser.download("#totals-csv");
    EXPECT_THAT(file.filename().string(), testing::StartsWith("report_20"));
    EXPECT_THAT(content_of(file), HasSubstr(",main,stones,"));
    browser.choose("#period [name=to]", "2001-01-01T00:00");
    browser.await_text("#tables", "must be at least a minute before");
}

using BulkConsole = WithBrowser<Bulk>;

TEST_F(BulkConsole, ALimitIsTunedByEyeAndItsLinesDoWhatWasShown) {
    simulate("bulk", "968x728", 3);
    start_with(listening + ", geometry: {mm_per_pixel: 0.5, speed_m_s: 1}"s, with_page);
    send();
    open("#main");
    browser.await_text("#lane-card", "pieces a second");
    browser.await_text("#histograms", fmt::format("{} pieces by size in mm", truth().size()));
    browser.await_text("#gallery", "fluorite: ● accept");
    expect_a_fit_on_each_screen();

    browser.click("#tabs a[href$=tuning]");
    browser.await_text("#outcome", "0 more would be accepted (■) and 0 more rejected");
    browser.drag("#tuning-chart [data-end=min] .grip", 700);
    browser.await_text("#changes", "Would be ○ reject");
    EXPECT_THAT(browser.text("#recipe-lines"), Not(HasSubstr(": 0.1}")));
    const std::string dragged = browser.text("#recipe-lines");
    browser.type("#tuning-chart [data-end=min]", "\uE012");  // to the left
    EXPECT_NE(browser.text("#recipe-lines"), dragged);
    expect_a_fit_on_each_screen();

    const std::string text = content_of(recipe);
    const std::size_t accept = text.find("\naccept:");
    folder.write("tuned.yaml", text.substr(0, accept + 1) + browser.text("#recipe-lines") +
                                   text.substr(text.find('\n', accept + 1)));
    const std::string summary = replay({"--against", folder / "tuned.yaml"}).err;
    const std::size_t end = summary.find(" decisions change");
    const std::size_t start = summary.rfind(' ', end - 1) + 1;
    EXPECT_THAT(browser.text("#outcome"),
                HasSubstr(fmt::format(" 0 more would be accepted (■) and {} more rejected",
                                      summary.substr(start, end - start))));
}

TEST_F(BulkConsole, ANozzleThatIsIdleOrOverworkedStandsOut) {
    start_with(listening, with_page);
    open("#main?view=results");
    const Json notes = browser.evaluate(R"(import('/nozzles.js').then(({showNozzles}) => {
        const firings = [30, 70, 98, 104, 2, 95, 110, 101, 400, 99, 60, 25];
        showNozzles({nozzles: {firings, pieces: {fired: 9}}, last_minute: {firings}});
        return document.querySelector('#bank-notes').textContent;
    }))");
    EXPECT_THAT(notes.get<std::string>(), testing::StartsWith("▽ idle: 4 (2) · ▲ overworked: 8 (400) ·"));
}

TEST_F(Console, TheReplayReportDrawsOnlyWhatALimitGives) {
    // Sums of 40, and from 800 up. Any limit between them gives a purity of 90%.
    for (const Side side : both_sides) {
        const auto put = [&](const char* bucket, int id, int ore) {
            folder.write(fmt::format("{}/{}/{}.bmp", bucket, name_of(side), id), stone_file(ore));
        };
        for (int id = 1; id <= 9; ++id) put("good", id, 40 + id);
        for (int id = 1; id <= 9; ++id) put("bad", id, id == 1 ? 40 : 2);
    }
    oresight({"replay", "--accept", folder / "good", "--reject", folder / "bad", "--recipe",
              folder / "recipe.yaml", "--report", folder / "report.html"});
    browser.open("file://" + (folder / "report.html").string());
    EXPECT_EQ(
        browser.evaluate(
            R"([...new Set([...document.querySelector('.purity').points].map(point => Math.round(100 - point.y / 1.5)))])"),
        Json({50, 90, 100}));
    EXPECT_THAT(browser.text("p"), HasSubstr("/bad (bad), replayed on 20"));
    EXPECT_THAT(browser.text(".wrong"), HasSubstr("Wrong: reject/1: accept"));
    EXPECT_THAT(browser.text("h2"),
                HasSubstr("Accepted pieces nearest the limit|Rejected pieces nearest the limit"));
    EXPECT_EQ(
        browser.evaluate(
            R"((svg => [...svg.querySelectorAll('rect')].filter(bar => bar.getBBox().x < svg.querySelector('.limit').getBBox().x)
        .map(bar => bar.getAttribute('class') + bar.textContent))(document.querySelector('svg')))"),
        Json({"bad8"}));
}

}  // namespace
}  // namespace oresight::test
