// SPDX-License-Identifier: GPL-2.0
// For html_test.c: replaces a page of frames by "[TITLE:FAULTS]" for each.
onload = () => {
	document.body.textContent = [...document.querySelectorAll('iframe')].map(inspect).join(' ');
};

const box = element => element.getBoundingClientRect();
const style = element => getComputedStyle(element);
const channels = colour => colour.match(/\d+/g).slice(0, 3).map(Number);
const outside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;

// The boxes of an element's text, one for each line that it takes.
function textBoxes(element, start = 0, end = element.textContent.length) {
	const range = element.ownerDocument.createRange();

	if (!element.firstChild)
		return [];
	range.setStart(element.firstChild, start);
	range.setEnd(element.firstChild, end);
	return [...range.getClientRects()];
}

function cutsNumber(cell) {
	const numbers = [...cell.textContent.matchAll(/(?<![^ (])~?\d[\d,.]*[x%]?(?![^ )])/g)];

	return numbers.some(number => textBoxes(cell, number.index, number.index + number[0].length).length > 1) ||
		textBoxes(cell).some(text => outside(text, box(cell)) || outside(text, box(cell.closest('.table'))));
}

function chopsLabel(label) {
	const name = label.parentNode.title.replace(/ of record \d+, .*/s, '');

	return textBoxes(label).some(text => outside(text, box(label.parentNode))) ||
		!name.endsWith(label.textContent.replace(/^\u2026/, ''));
}

// Touches the marker, and looks for its value in what appears.
function hidesValue(marker) {
	const page = marker.ownerDocument;

	marker.closest('.plot').scrollIntoView();
	const place = box(marker);
	const strip = page.elementFromPoint((place.left + place.right) / 2, (place.top + place.bottom) / 2);

	strip?.focus();
	const readout = strip?.querySelector('p');

	return !readout?.checkVisibility() || outside(box(readout), box(page.body)) ||
		!readout.textContent.includes(marker.getAttribute('aria-label'));
}

function losesHeadings(table) {
	const heading = table.querySelector('th');

	if (!heading.checkVisibility())
		return [...table.querySelectorAll('td[data-label]:not(:empty)')].some(
			cell => !getComputedStyle(cell, '::before').content.includes(cell.dataset.label.slice(-3)));
	if (table.rows.length < 5)
		return false;
	table.rows[2].scrollIntoView();
	return box(heading).top < -1;
}

function hasAlikeSeries(page) {
	const colours = [0, 1, 2, 3, 4, 5, 6, 7].map(number => {
		const probe = page.body.appendChild(page.createElement('b'));

		probe.className = `s${number}`;
		return channels(style(probe).color);
	});

	return colours.some((a, i) => colours.slice(0, i).some(b => Math.hypot(...a.map((c, k) => c - b[k])) < 85));
}

function inspect(frame) {
	const page = frame.contentDocument, one = s => page.querySelector(s);
	const all = s => [...page.querySelectorAll(s)];
	const red = key => channels(style(page.body)[key])[0];
	const faults = {
		overflows: page.documentElement.scrollWidth > frame.clientWidth,
		planted: one('#planted'),
		fetches: one('script, link, [src], [href]'),
		answer_not_first: one('header + h1') === null,
		wrong_scheme: red('backgroundColor') < 128 != (frame.style.colorScheme == 'dark'),
		faint: Math.abs(red('backgroundColor') - red('color')) < 180,
		no_chart: /run|sweep|explain/.test(frame.title) && !one('.series path'),
		stray_point: all('.series path').some(p => box(p).width < 5 || outside(box(p), box(p.closest('.plot')))),
		no_map: !/ops|compare/.test(frame.title) && !one('.maps .used[title]'),
		no_line_boundary: frame.title == 'show' && !one('tr.ruled'),
		cut_number: all('td:not(.bar)').some(cutsNumber),
		chopped_label: all('.maps i b').some(chopsLabel),
		hidden_value: all('.series path').some(hidesValue),
		lost_headings: all('table').some(losesHeadings),
		alike_series: hasAlikeSeries(page),
	};

	return `[${frame.title}:${Object.keys(faults).filter(key => faults[key]).join() || 'fine'}]`;
}
