package textenc

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// everyday holds characters that any Chinese text about software is full of. Almost any
// bytes decode as both GBK and Big5, but only the right decoding yields these.
const everyday = "，。：；、（）的一是不了在有人中大上个個用户戶为為时時数數据據表名称稱字段类類型主键鍵功能需求模块塊" +
	"存储儲约約束查询詢新建增删刪除修改更取列系统統管理信息资資料必须須可以和或文件配置设設定密码碼服务務订訂单單" +
	"商品状狀态態说說明编編号號日期间間内內容标標题題项項目测測试試生成请請输輸入出"

const sampleRunes = 4096

func fromChinese(data []byte) (text string, ok bool) {
	gbk, gbkScore := score(simplifiedchinese.GB18030, data)
	big5, big5Score := score(traditionalchinese.Big5, data)
	switch {
	case gbkScore > 2*big5Score:
		return gbk, true
	case big5Score > 2*gbkScore:
		return big5, true
	}
	return "", false
}

// score counts the everyday characters of a decoding. It is 0 where the decoding is implausible.
func score(charset encoding.Encoding, data []byte) (text string, hits int) {
	decoded, err := charset.NewDecoder().Bytes(data)
	text = string(decoded)
	if err != nil || strings.ContainsRune(text, utf8.RuneError) {
		return "", 0
	}
	seen := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			continue
		}
		if strings.ContainsRune(everyday, r) {
			hits++
		}
		if seen++; seen == sampleRunes {
			break
		}
	}
	if hits*10 < seen {
		return "", 0
	}
	return text, hits
}
