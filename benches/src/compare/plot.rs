//! Time against size, on logarithmic axes.

use std::path::Path;

use planproof_fixtures::Result;
use plotters::prelude::*;

/// Each line has a name, and points of instances and seconds.
pub fn draw(file: &Path, lines: &[(&str, Vec<(f64, f64)>)]) -> Result<()> {
    let canvas = SVGBackend::new(file, (720, 420)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption("test: create, update and destroy paired instances", ("sans-serif", 20))
        .margin(24)
        .x_label_area_size(40)
        .y_label_area_size(60)
        .build_cartesian_2d((10f64..1e5).log_scale(), (1e-3f64..1e2).log_scale())?;
    let plain = |number: &f64| format!("{}", (number * 1e3).round() / 1e3);
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .x_label_formatter(&plain)
        .y_label_formatter(&plain)
        .x_desc("instances")
        .y_desc("seconds")
        .draw()?;
    for ((name, points), colour) in
        lines.iter().zip([RGBColor(123, 66, 188), RGBColor(214, 143, 0), RGBColor(0, 128, 96)])
    {
        let line = LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2)).point_size(3);
        let mark = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
        chart.draw_series(line)?.label(*name).legend(mark);
    }
    chart.configure_series_labels().position(SeriesLabelPosition::LowerRight).background_style(WHITE).draw()?;
    Ok(canvas.present()?)
}
