// The PDF report. All text arrives as JSON strings, so none of it is ever read as markup.
#let report = json(bytes(sys.inputs.report))
#let ink = rgb("#1b2433")
#let muted = rgb("#5f6b7e")
#let accent = rgb("#1f62d0")
#let rule = rgb("#d5dae3")

#set document(title: report.title)
#set text(font: "DejaVu Sans", size: 9pt, fill: ink, lang: "en", hyphenate: false, ligatures: false)
#set par(leading: 0.7em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 2.2cm, top: 2cm, bottom: 2.2cm),
  footer: context text(7.5pt, muted)[TrainSize #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#show heading.where(level: 1): set text(13pt, accent)
#show heading.where(level: 1): set block(above: 2em, below: 0.9em)
#show heading.where(level: 2): set text(10.5pt)
#show heading.where(level: 2): set block(above: 1.8em, below: 0.8em)

// A very long word may break anywhere, so that it stays on the page.
#let wrapping(body, from: 24) = {
  show regex("\S{" + str(from) + ",}"): word => word.text.clusters().map(box).join()
  body
}
#let flag(status) = if status != "" {
  block(sticky: true, fill: rgb("#fff3d1"), inset: 6pt, radius: 3pt, width: 100%, strong(status))
}

#let data-table(source) = {
  set text(7.8pt)
  let cell(at, body) = if source.numeric.at(at) { box(body) } else { wrapping(body, from: 15) }
  block(
    breakable: source.rows.len() > 28,
    table(
      columns: source.headers.len(),
      align: (x, _) => if source.numeric.at(x) { right } else { left },
      inset: (x: 5pt, y: 3.6pt),
      stroke: (_, y) => (bottom: if y == 0 { 0.6pt + muted } else { 0.3pt + rule }),
      table.header(..source.headers.map(header => wrapping(text(muted, header), from: 15))),
      ..for row in source.rows {
        row.enumerate().map(((at, own)) => table.cell(
          fill: if own.shade > 0 { accent.lighten(100% - own.shade * 45%) },
          cell(at, own.text),
        ))
      },
    ),
  )
  if source.omitted > 0 [#source.omitted more rows are in the Excel workbook.]
}

#let card(source, bulleted: false) = {
  heading(level: 2, wrapping(source.title))
  if bulleted and source.sentences.len() > 0 {
    list(..source.sentences.map(wrapping))
  } else if source.sentences.len() > 0 {
    let follows = source.figure != none or source.tables.len() > 0
    block(sticky: follows, wrapping(source.sentences.join(" ")))
  }
  if source.figure != none {
    block(image(bytes(source.figure), format: "svg", width: 100%, alt: source.title))
  }
  source.tables.map(data-table).join()
}

#text(19pt, weight: "bold", wrapping(report.title))

#text(muted, wrapping(report.subtitle))

#if report.notes != "" { wrapping(report.notes) }

#for section in report.sections {
  let answer = section.cards.first()
  block(breakable: false, width: 100%, above: 1.4em, inset: 11pt, radius: 5pt, stroke: 0.6pt + rule, {
    block(text(muted, section.question))
    flag(section.status)
    block(text(13pt, weight: "bold", wrapping(answer.title)))
    wrapping(answer.sentences.join(" "))
  })
}

#pagebreak(weak: true)

#if report.data.len() > 0 [
  = The data
  #for source in report.data { card(source, bulleted: true) }
]

#for section in report.sections {
  heading(level: 1, section.question)
  flag(section.status)
  section.cards.map(card).join()
}

#if report.limits.len() > 0 [
  = Limits of the answer
  #list(..report.limits.map(wrapping))
]

= Methods
#wrapping(report.data_methods)
#for section in report.sections {
  if section.methods != "" {
    flag(section.status)
    par(wrapping(section.methods))
  }
}

#if report.references.len() > 0 [
  == References
  #text(8pt, enum(..report.references))
]

= Appendix
#text(8pt, grid(
  columns: (auto, 1fr), column-gutter: 1.2em, row-gutter: 0.8em,
  ..for (name, value) in report.facts { (text(muted, name), wrapping(value, from: 70)) },
))

#block(sticky: true, report.how_to_repeat)
#for section in report.sections {
  heading(level: 2, wrapping(section.cards.first().title))
  block(
    sticky: true, fill: rgb("#f3f5f9"), inset: 7pt, radius: 3pt, width: 100%,
    text(7.8pt, font: "DejaVu Sans Mono", wrapping(section.command, from: 80)),
  )
  section.settings.map(data-table).join()
}
