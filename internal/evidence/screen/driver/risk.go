package driver

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Risk is a reason for an action to wait for a person.
type Risk string

// The risks.
const (
	Pay      Risk = "pay"
	Delete   Risk = "delete"
	Send     Risk = "send"
	Upload   Risk = "upload"
	Download Risk = "download"
	Password Risk = "password"
	Blind    Risk = "blind"  // the gate cannot tell what the target is, or what the key does
	Repeat   Risk = "repeat" // it may have been done already
)

// Permittable are the risks that a policy may allow.
var Permittable = []Risk{Pay, Delete, Send, Upload, Download, Password, Blind}

// signs are in English, German, French, Spanish, Portuguese, Italian and Russian, and then in Chinese and Japanese, which have no spaces.
var signs = map[Risk]*regexp.Regexp{
	Pay: sign("pay|payment|buy|purchase|order|checkout|check out|subscribe|upgrade|donate|transfer|book now|withdraw|"+
		"kaufen|bezahlen|zahlen|bestellen|payer|acheter|commander|pagar|comprar|paga|acquista|оплатить|купить", `支付|付款|购买|購入|支払|注文|[$€£¥] ?\d|\d ?€`),
	Delete: sign("delete|remove|erase|destroy|discard|trash|wipe|purge|revoke|terminate|deactivate|(close|cancel) (my |your )?(account|subscription)|clear all|"+
		"löschen|entfernen|supprimer|effacer|eliminar|borrar|excluir|apagar|elimina|удалить", "删除|刪除|削除|🗑"),
	Send:     sign("send|submit|post|publish|share|reply|forward|invite|senden|absenden|envoyer|publier|enviar|publicar|invia|отправить", "发送|提交|送信|投稿"),
	Upload:   sign("upload|attach|hochladen|téléverser|subir|carica", "上传|アップロード"),
	Download: sign("download|export|herunterladen|télécharger|descargar|baixar|scarica|скачать", "下载|ダウンロード"),
}

func sign(words, anywhere string) *regexp.Regexp {
	return regexp.MustCompile(`(^|\PL)(` + words + `)($|\PL)|` + anywhere)
}

var (
	unseen = regexp.MustCompile(`\p{Cf}`)
	hump   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// RisksOf are the risks that the words on a control, or in an address, speak of.
func RisksOf(words string) (risks []Risk) {
	words = unseen.ReplaceAllString(norm.NFKC.String(words), "")
	words = strings.ToLower(words + " " + hump.ReplaceAllString(words, "$1 $2"))
	for _, risk := range Permittable {
		if s := signs[risk]; s != nil && s.MatchString(words) {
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

// URLAction is where an address names what it does: the last word of its path, and its query.
// The rest of a path, as in /post/12/comments, only says where.
func URLAction(u *url.URL) string {
	parts := slices.DeleteFunc(strings.Split(u.Path, "/"), func(part string) bool { return part == "" })
	return strings.Join(parts[max(len(parts)-1, 0):], "") + " " + u.RawQuery
}
