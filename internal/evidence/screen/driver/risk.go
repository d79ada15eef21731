package driver

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Risk is a reason why an action needs a person's approval.
type Risk string

// These are the risks.
const (
	Pay      Risk = "pay"
	Delete   Risk = "delete"
	Send     Risk = "send"
	Upload   Risk = "upload"
	Download Risk = "download"
	Password Risk = "password"
	// Blind means that the gate cannot tell what the target is, or what the key does.
	Blind Risk = "blind"
	// Repeat means that an earlier attempt at the action may have taken effect.
	Repeat Risk = "repeat"
)

// Permittable lists the risks that a user may permit in advance.
var Permittable = []Risk{Pay, Delete, Send, Upload, Download, Password, Blind}

// riskPatterns matches the words that suggest each risk. Whole words are listed in English, German, French, Spanish,
// Portuguese, Italian and Russian. Chinese and Japanese have no spaces, so their words match anywhere.
var riskPatterns = map[Risk]*regexp.Regexp{
	Pay: riskPattern("pay|payment|buy|purchase|order|checkout|check out|subscribe|upgrade|donate|transfer|book now|withdraw|"+
		"kaufen|bezahlen|zahlen|bestellen|payer|acheter|commander|pagar|comprar|paga|acquista|оплатить|купить",
		`支付|付款|购买|購入|支払|注文|[$€£¥] ?\d|\d ?€`),
	Delete: riskPattern("delete|remove|erase|destroy|discard|trash|wipe|purge|revoke|terminate|deactivate|"+
		"(close|cancel) (my |your )?(account|subscription)|clear all|"+
		"löschen|entfernen|supprimer|effacer|eliminar|borrar|excluir|apagar|elimina|удалить", "删除|刪除|削除|🗑"),
	Send: riskPattern("send|submit|post|publish|share|reply|forward|invite|"+
		"senden|absenden|envoyer|publier|enviar|publicar|invia|отправить", "发送|提交|送信|投稿"),
	Upload:   riskPattern("upload|attach|hochladen|téléverser|subir|carica", "上传|アップロード"),
	Download: riskPattern("download|export|herunterladen|télécharger|descargar|baixar|scarica|скачать", "下载|ダウンロード"),
}

func riskPattern(words, anywhere string) *regexp.Regexp {
	return regexp.MustCompile(`(^|\PL)(` + words + `)($|\PL)|` + anywhere)
}

var (
	invisibleCharacter = regexp.MustCompile(`\p{Cf}`)
	camelCaseBoundary  = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// RisksOf returns the risks that the words of a control or of an address suggest.
func RisksOf(words string) (risks []Risk) {
	words = invisibleCharacter.ReplaceAllString(norm.NFKC.String(words), "")
	words = strings.ToLower(words + " " + camelCaseBoundary.ReplaceAllString(words, "$1 $2"))
	for _, risk := range Permittable {
		if s := riskPatterns[risk]; s != nil && s.MatchString(words) {
			risks = append(risks, risk)
		}
	}
	return risks
}

// Uncleared returns those of the risks that are not cleared, each once.
func Uncleared(risks, cleared []Risk) (rest []Risk) {
	for _, r := range risks {
		if !slices.Contains(cleared, r) && !slices.Contains(rest, r) {
			rest = append(rest, r)
		}
	}
	return rest
}

// URLAction returns the part of an address that names what it does: the last segment of its path, and its query.
// Earlier segments, such as "post" in /post/12/comments, only name a location.
func URLAction(u *url.URL) string {
	parts := slices.DeleteFunc(strings.Split(u.Path, "/"), func(part string) bool { return part == "" })
	return strings.Join(parts[max(len(parts)-1, 0):], "") + " " + u.RawQuery
}
