package numbers

import "strings"

// A kind is a dimension, a currency or one of the constants below. Only readings of the same kind are
// compared.
type kind string

const (
	count   kind = "count"
	percent kind = "percent"
	ordinal kind = "ordinal"
	date    kind = "date"
)

// A unit converts a number to the base unit of its kind, as number*factor + offset.
type unit struct {
	kind           kind
	factor, offset float64
}

// units maps each spelling to all of its meanings, the likeliest first.
var units = func() map[string][]unit {
	const day = 86400
	m := map[string][]unit{}
	for spellings, meanings := range map[string][]unit{
		"%,percent,per cent,pct":             {{percent, 1, 0}},
		"percentage point,pp":                {{"points", 1, 0}},
		"$,usd,dollar":                       {{"$", 1, 0}},
		"cent":                               {{"$", 0.01, 0}},
		"€,eur,euro":                         {{"€", 1, 0}},
		"£,gbp":                              {{"£", 1, 0}},
		"¥,jpy,yen":                          {{"¥", 1, 0}},
		"₹,inr,rupee":                        {{"₹", 1, 0}},
		"pound":                              {{"mass", 453.59237, 0}, {"£", 1, 0}},
		"m":                                  {{"length", 1, 0}, {count, 1e6, 0}, {"time", 60, 0}},
		"b":                                  {{count, 1e9, 0}, {"data", 1, 0}},
		"nm,nanometre,nanometer":             {{"length", 1e-9, 0}},
		"µm,μm,micron,micrometre,micrometer": {{"length", 1e-6, 0}},
		"mm,millimetre,millimeter":           {{"length", 1e-3, 0}},
		"cm,centimetre,centimeter":           {{"length", 0.01, 0}},
		"metre,meter":                        {{"length", 1, 0}},
		"km,kilometre,kilometer":             {{"length", 1e3, 0}},
		"inch,inches":                        {{"length", 0.0254, 0}},
		"ft,foot,feet":                       {{"length", 0.3048, 0}},
		"yd,yard":                            {{"length", 0.9144, 0}},
		"mi,mile":                            {{"length", 1609.344, 0}},
		"mph":                                {{"length/h", 1609.344, 0}},
		"kph":                                {{"length/h", 1e3, 0}},
		"ng,nanogram":                        {{"mass", 1e-9, 0}},
		"µg,μg,ug,mcg,microgram":             {{"mass", 1e-6, 0}},
		"mg,milligram":                       {{"mass", 1e-3, 0}},
		"g,gram":                             {{"mass", 1, 0}},
		"kg,kilogram,kilo":                   {{"mass", 1e3, 0}},
		"tonne":                              {{"mass", 1e6, 0}},
		"ton":                                {{"mass", 1e6, 0}, {"mass", 907184.74, 0}, {"mass", 1016046.9, 0}},
		"oz,ounce":                           {{"mass", 28.349523, 0}},
		"lb":                                 {{"mass", 453.59237, 0}},
		"ns,nanosecond":                      {{"time", 1e-9, 0}},
		"µs,μs,microsecond":                  {{"time", 1e-6, 0}},
		"ms,millisecond":                     {{"time", 1e-3, 0}},
		"s,sec,second":                       {{"time", 1, 0}},
		"min,minute":                         {{"time", 60, 0}},
		"h,hr,hour":                          {{"time", 3600, 0}},
		"day":                                {{"time", day, 0}},
		"week":                               {{"time", 7 * day, 0}},
		"month":                              {{"time", 30.4375 * day, 0}},
		"yr,year":                            {{"time", 365.25 * day, 0}},
		"decade":                             {{"time", 3652.5 * day, 0}},
		"byte":                               {{"data", 1, 0}},
		"kb,kilobyte":                        {{"data", 1e3, 0}, {"data", 1 << 10, 0}},
		"mb,megabyte":                        {{"data", 1e6, 0}, {"data", 1 << 20, 0}},
		"gb,gigabyte":                        {{"data", 1e9, 0}, {"data", 1 << 30, 0}},
		"tb,terabyte":                        {{"data", 1e12, 0}, {"data", 1 << 40, 0}},
		"kib":                                {{"data", 1 << 10, 0}},
		"mib":                                {{"data", 1 << 20, 0}},
		"gib":                                {{"data", 1 << 30, 0}},
		"tib":                                {{"data", 1 << 40, 0}},
		"° c,℃,celsius,degrees celsius":      {{"heat", 1, 0}},
		"° f,℉,degrees fahrenheit":           {{"heat", 5.0 / 9, -160.0 / 9}},
		"kelvin":                             {{"heat", 1, -273.15}},
		"°,degree":                           {{"heat", 1, 0}, {"heat", 5.0 / 9, -160.0 / 9}},
		"x,×,fold":                           {{"factor", 1, 0}, {count, 1, 0}},
	} {
		for s := range strings.SplitSeq(spellings, ",") {
			m[s] = meanings
			if len(s) > 1 {
				m[s+"s"] = meanings
			}
		}
	}
	return m
}()

var currencies = wordSet("$ € £ ¥ ₹ usd eur gbp jpy inr")

var scales = map[string]float64{
	"dozen": 12, "hundred": 100, "thousand": 1e3, "k": 1e3, "lakh": 1e5, "lakhs": 1e5, "million": 1e6, "mn": 1e6,
	"crore": 1e7, "crores": 1e7, "billion": 1e9, "bn": 1e9, "trillion": 1e12, "tn": 1e12,
}

// moneyScales holds the suffixes that are unambiguous only after a currency sign.
var moneyScales = map[string]float64{"m": 1e6, "mm": 1e6, "b": 1e9, "t": 1e12}

var (
	cardinals = numberWords(0, `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
		fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety`)
	ordinals = numberWords(1, `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
		thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth
		fiftieth sixtieth seventieth eightieth ninetieth`)
	denominators = map[string]float64{"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
)

// numberWords maps the words to numbers from n upwards, in steps of one up to twenty and then in tens.
func numberWords(n float64, words string) map[string]float64 {
	m := map[string]float64{}
	for w := range strings.FieldsSeq(words) {
		m[w] = n
		n++
		if n > 20 {
			n += 9
		}
	}
	return m
}
