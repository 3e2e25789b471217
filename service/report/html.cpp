#include "service/report/html.hpp"

#include "service/base/text.hpp"
#include "service/domain/result.hpp"

namespace oresight::report {
namespace {

constexpr const char* style = R"(
body{font:16px/1.4 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1400px;margin:auto;padding:1em;overflow-wrap:anywhere}
section{display:flex;flex-wrap:wrap;gap:1em 2em}section>div>b{font-size:2em;display:block}h2{break-after:avoid}
figure{margin:0;max-width:460px;break-inside:avoid}svg{width:460px;max-width:100%;font-size:13px}
img{max-width:49%;margin-right:2px}.wrong{outline:3px dashed #b42318;outline-offset:3px}
.bar{fill:#4a73b0}.bad{fill:url(#hatch);stroke:#b45309;stroke-width:.7}#hatch path{stroke:#b45309;stroke-width:2}
.limit{stroke:#1c2430;stroke-width:2}.grid{stroke:#cfd5dc}.axis{stroke:#667}
polyline{fill:none;stroke:#1d4ed8;stroke-width:2}.purity{stroke:#b45309;stroke-dasharray:6 3}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;overflow-wrap:break-word}tr{break-inside:avoid}
th,td{padding:.25em .7em;text-align:left;vertical-align:top;border-bottom:1px solid #cfd5dc}.number{text-align:right}
@media print{body{font-size:9pt;padding:0}th,td{padding:.2em .4em}})";

}  // namespace

std::string escaped(const std::string& text) {
    std::string html;
    for (const char letter : as_published(printable(text))) {
        switch (letter) {
            case '<': html += "&lt;"; break;
            case '>': html += "&gt;"; break;
            case '&': html += "&amp;"; break;
            case '"': html += "&quot;"; break;
            case '\'': html += "&apos;"; break;
            default: html += letter;
        }
    }
    return html;
}

std::string html_page(const std::string& title, const std::string& body) {
    return fmt::format(
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
        "<title>{0}</title><style>{1}</style><h1>{0}</h1>{2}</html>",
        escaped(title), style, body);
}

}  // namespace oresight::report
